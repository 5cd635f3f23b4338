import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { BINARY, CLEAN_ENV } from '../support/ledger-process';
import { BECAUSE, Cli, failure, workspacesNamed } from './cli';

const cli = new Cli();
const CROWD = 1100;
let first: string;

beforeAll(async () => {
  await cli.start();
  first = await cli.installed('told', 'team-a');
  await cli.ok(
    'grant told team-a read:comments --actor owner-2 --audit-id swap --reason',
    'Comments are enough',
  );
  await cli.api.tombstone({ ...BECAUSE, installation_id: first });
  await cli.installed('told');
  await cli.installed('crowded', ...workspacesNamed(CROWD));
});

const spawnCli = (...args: string[]) =>
  spawn(process.execPath, [BINARY, ...args], { env: { ...CLEAN_ENV, ...cli.env } });

describe('history', () => {
  it('tells who changed what and why, and what came and went', async () => {
    expect(await cli.ok('history told team-a --actor owner-2')).toMatch(
      /^#3 .* owner-2 approved told in team-a\n +why: Comments are enough\n +\+ read:comments\n +- read:tasks\n +key root, audit id swap\n$/,
    );
  });

  it.each([
    ['told', [1, 2, 3, 4, 5]],
    ['--plugin told --type install', [1, 5]],
    ['told --workspace team-a --capability read:comments --type grant', [3]],
    ['--audit-id swap --since 1h', [3]],
    ['told --until 1h', []],
  ])('filters by %s', async (words, sequences) => {
    expect((await cli.jsonLines(`history ${words}`)).map(({ sequence }) => sequence)).toEqual(
      sequences,
    );
  });

  it('keeps to one installation, given its id', async () => {
    expect(await cli.jsonLines('history', first)).toHaveLength(4);
  });

  it('ends quietly when its reader has had enough', async () => {
    const child = spawnCli('history');
    await once(child.stdout, 'data');
    child.stdout.destroy();
    expect(await Promise.all([text(child.stderr), once(child, 'close')])).toEqual(['', [0, null]]);
  });
});

describe('the past', () => {
  it.each([
    [1, /^denied: missing_capability_approval/],
    [2, /^allowed \(as of event 2\)[^]*Last conferred by event 2[^]*owner-1 approved told/],
    [3, /^denied: undeclared_capability[^]*failed +the approval lists[^]*Comments are enough/],
    [4, /^denied: installation_tombstoned/],
    [5, /^denied: missing_capability_approval/],
  ])('is explained at event %i for the installation of that moment', async (sequence, story) => {
    expect(await cli.ok(`explain told team-a read:tasks --at-sequence ${sequence}`)).toMatch(story);
  });

  it('is explained and listed by time', async () => {
    const [, granted] = (await cli.api.listEvents({ limit: 2 })).items;
    expect(
      await cli.json('explain told team-a read:tasks --at-time', granted.observed_at),
    ).toMatchObject({ allowed: true, sequence: 2 });
    expect(await cli.json('approvals --at-time', granted.observed_at)).toMatchObject([
      { effective_capability_ids: ['host.v2.read:tasks'] },
    ]);
    expect(await cli.ok('approvals told --at-sequence 3')).toMatch(
      /told +team-a +active +2 +owner-2 +- +read:comments\n$/,
    );
  });
});

describe('export', () => {
  it('writes every page under one header, to a file or the output', async () => {
    const csv = await cli.ok('export --plugin crowded');
    const firstCells = csv
      .trimEnd()
      .split('\n')
      .map((row) => row.split(',')[0]);
    expect(firstCells).toEqual([
      'sequence',
      ...Array.from({ length: CROWD + 1 }, (_, index) => String(index + 6)),
    ]);
    await cli.ok('export audit.csv --plugin crowded');
    expect(readFileSync(cli.path('audit.csv'), 'utf8')).toBe(csv);
    expect(await cli.jsonLines('export --plugin crowded')).toHaveLength(CROWD + 1);
  });

  it.each([
    ['missing/audit.csv', /directory does not exist/],
    ['.', /not a regular file/],
  ])('says why it cannot write %s', async (path, message) => {
    expect(await cli.run('export', path)).toEqual(failure(2, message));
  });
});

it('watches from a sequence, then follows new events', async () => {
  const child = spawnCli('watch', 'told', '--after', '4', '--json');
  try {
    const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
    const next = async () => JSON.parse((await lines.next()).value);
    const { sequence, installation_id } = await next();
    expect(sequence).toBe(5);
    await cli.api.disable({ ...BECAUSE, installation_id });
    expect(await next()).toMatchObject({ type: 'disable', installation_id });
  } finally {
    child.kill();
  }
});
