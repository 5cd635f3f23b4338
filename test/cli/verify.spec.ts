import { createPrivateKey, generateKeyPairSync, type KeyObject } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { Frontier, leafHash, parseCheckpoint, signCheckpoint, verifierKeyOf } from '#merkle-log';
import { BECAUSE, Cli, failure } from './cli';

const cli = new Cli();
const read = (name: string) => readFileSync(cli.path(name), 'utf8');
const fileOf = (lines: string[]) => lines.map((line) => `${line}\n`).join('');
const verify = (content: string | Buffer, more = '--checkpoint ledger.jsonl.checkpoint') =>
  cli.run(`verify ${cli.write('copy.jsonl', content)} --key ledger.pub ${more}`);

let lines: string[];
let origin: string;
let signingKey: KeyObject;
const otherKey = generateKeyPairSync('ed25519').privateKey;

/** A checkpoint of any lines, as someone who holds the key could make. */
function signed(name: string, covered: string[], key = signingKey): string {
  const frontier = new Frontier();
  for (const line of covered) frontier.append(leafHash(line));
  return cli.write(
    name,
    signCheckpoint({ origin, size: covered.length, root: frontier.root() }, key),
  );
}

beforeAll(async () => {
  await cli.start();
  await cli.ok('backup empty.jsonl');
  const installation_id = await cli.installed('proven', 'team-a');
  await cli.ok('checkpoint older --key-file ledger.pub');
  await cli.api.revoke({ ...BECAUSE, installation_id, workspace_id: 'team-a' });
  await cli.installed('other', 'team-a');
  await cli.ok('backup ledger.jsonl');
  lines = read('ledger.jsonl').trimEnd().split('\n');
  ({ origin } = parseCheckpoint(read('older')));
  signingKey = createPrivateKey(readFileSync(join(cli.ledger.dataDir, 'signing-key')));
});

describe('backup', () => {
  it('saves the stored lines and their checkpoint, for the owner alone', async () => {
    const stored: string[] = [];
    for await (const some of cli.api.readLog()) stored.push(...some);
    expect(lines).toEqual(stored);
    expect(await cli.run('checkpoint')).toEqual({
      code: 0,
      stdout: read('ledger.jsonl.checkpoint'),
      stderr: `Verifier key: ${read('ledger.pub')}`,
    });
    for (const name of ['ledger.jsonl', 'ledger.jsonl.checkpoint'])
      expect(statSync(cli.path(name)).mode & 0o777).toBe(0o600);
  });

  it('keeps the last backup when the log that is sent has another root', async () => {
    const proxy = createServer(async ({ url, headers: { authorization = '' } }, outgoing) => {
      const answer = await fetch(cli.ledger.url + url, { headers: { authorization } });
      outgoing.end((await answer.text()).replace('Set-up', 'Forged'));
    });
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    const files = readdirSync(cli.cwd);
    const result = await cli.run(
      `backup ledger.jsonl --url http://127.0.0.1:${(proxy.address() as AddressInfo).port}`,
    );
    proxy.close();
    expect(result).toEqual(failure(1, /nothing was saved/));
    expect(readdirSync(cli.cwd)).toEqual(files);
    expect(read('ledger.jsonl')).toBe(fileOf(lines));
  });
});

describe('with no server', () => {
  beforeAll(() => cli.ledger.stop());

  it('verifies a backup against older checkpoints, and an empty one', async () => {
    const key = read('ledger.pub').trim();
    expect(
      await cli.json(`verify ledger.jsonl --key ${key} --older older empty.jsonl.checkpoint`),
    ).toMatchObject({ verified: true, size: 5, older: [{ size: 2 }, { size: 0 }] });
    expect(await cli.ok('verify empty.jsonl --key ledger.pub')).toMatch(/^Verified 0 events/);
  });

  it('verifies files saved with a BOM, CRLF and no last newline', async () => {
    const resaved = (name: string) =>
      cli.write(`saved-${name}`, `\ufeff${read(name).trimEnd().replaceAll('\n', '\r\n')}`);
    resaved('ledger.jsonl.checkpoint');
    expect(
      await cli.ok(`verify ${resaved('ledger.jsonl')} --key ${resaved('ledger.pub')}`),
    ).toMatch(/^Verified 5 events/);
  });

  it.each<[string, (all: string[]) => string, RegExp]>([
    [
      'an edited line',
      (all) => fileOf(all.with(3, all[3].replace('Set-up', 'Forged'))),
      /events 3 to 5/,
    ],
    ['a dropped line', (all) => fileOf(all.toSpliced(1, 1)), /line 2/],
    ['swapped lines', (all) => fileOf(all.toSpliced(1, 2, all[2], all[1])), /line 2/],
    [
      'swapped lines of two plugins',
      (all) => fileOf(all.toSpliced(2, 2, all[3], all[2])),
      /events 3 to 5/,
    ],
    ['a lost last line', (all) => fileOf(all.slice(0, -1)), /ends after 4 events.*cut off/],
    ['a cut within a line', (all) => fileOf(all).slice(0, -40), /line 5/],
    ['an appended line', (all) => fileOf([...all, all[4]]), /nothing from line 6/],
  ])('fails on %s, and says where', async (_, tamper, where) => {
    expect(
      await verify(tamper(lines), '--checkpoint ledger.jsonl.checkpoint --older older'),
    ).toEqual(failure(1, where));
  });

  it('fails on a grant beyond its manifest, even under a good signature', async () => {
    const forged = [lines[0], lines[1].replace('host.v2.read:tasks', 'host.v2.write:tasks')];
    expect(await verify(fileOf(forged), `--checkpoint ${signed('forged', forged)}`)).toEqual(
      failure(1, /line 2.*declare/),
    );
  });

  it('fails on an older checkpoint of another history', async () => {
    expect(
      await cli.run(
        'verify ledger.jsonl --key ledger.pub --older',
        signed('fork', lines.slice(1, 3)),
      ),
    ).toEqual(failure(1, /not that of an older checkpoint/));
  });

  it('takes an older checkpoint under a former key, once that key is given', async () => {
    const words = `verify ledger.jsonl --key ledger.pub --older ${signed('former', lines.slice(0, 2), otherKey)}`;
    expect(await cli.run(words)).toEqual(failure(1, /former.*not signed with this key/));
    await cli.ok(words, '--older-key', verifierKeyOf(origin, otherKey));
  });

  it('fails on a wrong key, and on an edited checkpoint', async () => {
    expect(await cli.run('verify ledger.jsonl --key', verifierKeyOf(origin, otherKey))).toEqual(
      failure(1, /not signed with this key/),
    );
    cli.write('edited', read('ledger.jsonl.checkpoint').replace('\n5\n', '\n4\n'));
    expect(await verify(fileOf(lines.slice(0, 4)), '--checkpoint edited')).toEqual(
      failure(1, /changed after signing/),
    );
  });

  it.each([
    ['verify missing.jsonl --key ledger.pub', /backup missing.jsonl: there is no such file/],
    ['verify ledger.jsonl', /--key/],
    ['verify ledger.jsonl --key older', /does not hold a verifier key/],
    ['verify ledger.jsonl --key ledger.pub --checkpoint ledger.pub', /is not a checkpoint/],
    ['history --backup .', /it is a directory/],
    ['history --backup ledger.pub', /line 1|event 1/],
  ])('exits 2 for "%s"', async (words, message) => {
    expect(await cli.run(words)).toEqual(failure(2, message));
  });

  it('answers history and explain from a backup', async () => {
    expect(
      (await cli.jsonLines('history proven --backup ledger.jsonl')).map(({ type }) => type),
    ).toEqual(['install', 'grant', 'revoke']);
    const explain = 'explain proven team-a read:tasks --backup ledger.jsonl';
    expect(await cli.ok(explain)).toMatch(/^denied: capability_revoked/);
    expect(await cli.ok(`${explain} --at-sequence 2`)).toMatch(/^allowed/);
  });
});
