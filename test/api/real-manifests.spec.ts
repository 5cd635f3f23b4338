import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { OperationName } from '#api';
import { grantRequest, question, READ_TASKS, why, WRITE_TASKS } from '../support/examples';
import { startLedger, type LedgerProcess } from '../support/ledger-process';
import { describeWithData } from '../support/reference-data';
import { TRANSPORTS, type Json } from '../support/transports';
import { PATIENT } from './support/test-ledger';

describeWithData('real manifests', 'manifests', (folder) => {
  const read = (file: string) => readFileSync(join(folder, file), 'utf8');
  let ledger: LedgerProcess;
  beforeAll(async () => {
    ledger = await startLedger({ env: PATIENT });
  });

  describe.each(TRANSPORTS)('over $name', ({ send }) => {
    async function command(name: OperationName, fields: Json): Promise<Json> {
      const { code, body } = await send(ledger, name, { ...why(), ...fields });
      expect(code).toBeUndefined();
      return body;
    }

    it.each(Object.entries<Json>(JSON.parse(read('expected.json'))))(
      '%s installs with the expected ids and digest',
      async (file, expected) => {
        const { installation } = await command('install', { manifest: read(file) });
        await command('tombstone', { installation_id: installation.installation_id });
        expect(installation).toMatchObject(expected);
      },
    );

    it('take the Forgejo plugin through its whole life', async () => {
      const { installation } = await command('install', { manifest: read('forgejo-0.1.1.yaml') });
      const { installation_id } = installation;
      const pair = { installation_id, workspace_id: 'ws' };
      const reasonAt = async (revision: number, capability_id = READ_TASKS) =>
        (await send(ledger, 'authorize', question(pair, 'ws', { revision, capability_id }))).body
          .reason;
      const upgrade = (version: string, expected_revision: number) =>
        command('upgrade', {
          installation_id,
          expected_revision,
          manifest: read(`forgejo-${version}.yaml`),
        });

      await command('grant', grantRequest(installation, 'ws'));
      expect(await reasonAt(1)).toBe('');
      const wider = await upgrade('0.3.1', 1);
      expect(await reasonAt(1)).toBe('unavailable_capability');
      await command(
        'upgradeReview',
        grantRequest(wider.installation, 'ws', { expected_revision: 1 }),
      );
      expect(await reasonAt(2, WRITE_TASKS)).toBe('');
      expect((await upgrade('0.4.0-rc.1', 2)).changes.approvals_to_review).toBe(0);
      expect(await reasonAt(2, WRITE_TASKS)).toBe('');
      await command('narrow', { ...pair, expected_revision: 2, capability_ids: [READ_TASKS] });
      expect(await reasonAt(3, WRITE_TASKS)).toBe('undeclared_capability');
      await command('revoke', pair);
      expect(await reasonAt(4)).toBe('capability_revoked');
      await command('tombstone', { installation_id });
      expect(await reasonAt(4)).toBe('installation_tombstoned');
      const again = (await command('install', { manifest: read('forgejo-0.3.1.yaml') }))
        .installation;
      await command('tombstone', { installation_id: again.installation_id });
      expect(again.installation_id).not.toBe(installation_id);
    });
  });
});
