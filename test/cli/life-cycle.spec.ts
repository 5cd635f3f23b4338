import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describeWithData } from '../support/reference-data';
import type { Json } from '../support/transports';
import { BECAUSE, Cli, describeWithTool } from './cli';

const PLUGIN = 'kandev-plugin-forgejo';
const READ = 'host.v2.read:tasks';
const WRITE = 'host.v2.write:tasks';

/** Each step answers as the API does. */
interface Driver {
  install(file: string): Promise<Json>;
  upgrade(file: string): Promise<Json>;
  change(verb: 'grant' | 'review' | 'narrow', capabilities: string[]): Promise<Json>;
  revoke(): Promise<Json>;
  uninstall(plugin: string): Promise<Json>;
  check(capability: string): Promise<Json>;
}

type Post = (rpc: string, path: string, ids: object, body: object) => Promise<Json>;

function byCommandLine(cli: Cli): Driver {
  return {
    install: (file) => cli.json('install', file),
    upgrade: (file) => cli.json('upgrade', file),
    change: (verb, capabilities) =>
      cli.json(
        `${verb} ${PLUGIN} team-a`,
        ...capabilities,
        ...(verb === 'review' ? ['--yes'] : []),
      ),
    revoke: () => cli.json(`revoke ${PLUGIN} team-a`),
    uninstall: (plugin) => cli.json('uninstall', plugin),
    async check(capability) {
      const { code, stdout } = await cli.run(`check ${PLUGIN} team-a ${capability} --json`);
      const decision = JSON.parse(stdout);
      expect(code).toBe(decision.allowed ? 0 : 1);
      return decision;
    },
  };
}

/** Keeps the ids and revisions that it is answered with, as a host would. */
function byRequests(post: Post): Driver {
  let installation: Json;
  let revision = 0;
  async function command(rpc: string, path: string, ids: object, body: object = {}) {
    const answer = await post(rpc, path, ids, { ...BECAUSE, audit_id: randomUUID(), ...body });
    installation = answer.installation ?? installation;
    revision = Number(answer.approval?.revision ?? revision);
    return answer;
  }
  const onInstallation = (rpc: string, verb: string, body?: object) => {
    const { installation_id } = installation;
    return command(
      `InstallationService/${rpc}`,
      `installations/${installation_id}/${verb}`,
      { installation_id },
      body,
    );
  };
  const onApproval = (rpc: string, verb: string, body?: object) => {
    const ids = { installation_id: installation.installation_id, workspace_id: 'team-a' };
    return command(
      `ApprovalService/${rpc}`,
      `installations/${ids.installation_id}/approvals/team-a/${verb}`,
      ids,
      { expected_revision: revision, ...body },
    );
  };
  return {
    install: (file) =>
      command(
        'InstallationService/Install',
        'installations',
        {},
        { manifest: readFileSync(file, 'utf8') },
      ),
    upgrade: (file) =>
      onInstallation('Upgrade', 'upgrade', {
        manifest: readFileSync(file, 'utf8'),
        expected_revision: Number(installation.revision),
      }),
    change(verb, capability_ids) {
      if (verb === 'narrow') return onApproval('Narrow', verb, { capability_ids });
      const consent = { capability_ids, manifest_digest: installation.manifest_digest };
      return verb === 'grant'
        ? onApproval('Grant', verb, consent)
        : onApproval('UpgradeReview', 'upgrade-review', consent);
    },
    revoke: () => onApproval('Revoke', 'revoke'),
    uninstall: () => onInstallation('Tombstone', 'tombstone'),
    check: (capability_id) =>
      post(
        'AuthorizerService/Authorize',
        'authorize',
        {},
        {
          installation_id: installation.installation_id,
          workspace_id: 'team-a',
          capability_id,
          revision,
          request_digest: 'request',
          method_digest: 'method',
        },
      ),
  };
}

async function jsonFrom(tool: string, args: string[], body: object): Promise<Json> {
  const running = promisify(execFile)(tool, args);
  running.child.stdin?.end(JSON.stringify(body));
  // grpcurl prints field names in protobuf's own JSON style, lowerCamelCase.
  const snakeCase = (key: string) => key.replace(/[A-Z]/g, '_$&').toLowerCase();
  return JSON.parse((await running).stdout.replace(/^ +"\w+":/gm, snakeCase));
}

function byCurl({ ledger: { url, token } }: Cli): Driver {
  const flags = ['-sS', '--fail-with-body', '--noproxy', '*', '--data-binary', '@-'];
  const headers = ['-H', `Authorization: Bearer ${token}`, '-H', 'Content-Type: application/json'];
  return byRequests((_, path, __, body) =>
    jsonFrom('curl', [...flags, ...headers, `${url}/v1/${path}`], body),
  );
}

function byGrpcurl({ ledger: { grpcAddress, token } }: Cli): Driver {
  const flags = ['-plaintext', '-emit-defaults', '-H', `authorization: Bearer ${token}`, '-d', '@'];
  return byRequests((rpc, _, ids, body) =>
    jsonFrom('grpcurl', [...flags, grpcAddress, `approval_ledger.v1.${rpc}`], { ...ids, ...body }),
  );
}

describeWithData('real manifests', 'manifests', (folder) => {
  const expected: Record<string, Json> = JSON.parse(
    readFileSync(join(folder, 'expected.json'), 'utf8'),
  );
  const forgejo = (version: string) => join(folder, `forgejo-${version}.yaml`);

  const tests = (driverOf: (cli: Cli) => Driver) => () => {
    let user: Driver;
    beforeAll(async () => {
      user = driverOf(await new Cli().start());
    });
    const reasonFor = async (capability: string) => {
      const { allowed, reason } = await user.check(capability);
      return allowed ? 'allowed' : reason;
    };

    it('installs each with the expected capabilities and digest', async () => {
      expect(Object.keys(expected).length).toBeGreaterThan(10);
      for (const [file, facts] of Object.entries(expected)) {
        const { installation } = await user.install(join(folder, file));
        const { declared_capability_ids, manifest_digest } = facts;
        expect({ file, ...installation }).toMatchObject({
          file,
          declared_capability_ids,
          manifest_digest,
        });
        await user.uninstall(installation.plugin_id);
      }
    });

    it('takes the Forgejo plugin from install to reinstall', async () => {
      const first = (await user.install(forgejo('0.1.1'))).installation;
      expect(await reasonFor(READ)).toBe('missing_capability_approval');
      await user.change('grant', first.declared_capability_ids);
      expect(await reasonFor(READ)).toBe('allowed');

      const wider = await user.upgrade(forgejo('0.3.1'));
      expect(wider.changes.added).toContain(WRITE);
      expect(Number(wider.changes.approvals_to_review)).toBe(1);
      expect(await reasonFor(READ)).toBe('unavailable_capability');
      await user.change('review', wider.installation.declared_capability_ids);
      expect(await reasonFor(WRITE)).toBe('allowed');

      const same = await user.upgrade(forgejo('0.4.0-rc.1'));
      expect(Number(same.changes.approvals_to_review)).toBe(0);
      expect(await reasonFor(WRITE)).toBe('allowed');

      await user.change('narrow', [READ]);
      expect(await reasonFor(WRITE)).toBe('undeclared_capability');
      expect(await reasonFor(READ)).toBe('allowed');
      await user.revoke();
      expect(await reasonFor(READ)).toBe('capability_revoked');
      await user.uninstall(PLUGIN);
      expect(await reasonFor(READ)).toBe('installation_tombstoned');

      const second = (await user.install(forgejo('0.4.0-rc.1'))).installation;
      expect(second.installation_id).not.toBe(first.installation_id);
      expect(await reasonFor(READ)).toBe('missing_capability_approval');
    });
  };

  describe('by the command line', tests(byCommandLine));
  describeWithTool('curl', 'by curl', tests(byCurl));
  describeWithTool('grpcurl', 'by grpcurl', tests(byGrpcurl));
});
