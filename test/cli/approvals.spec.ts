import { userInfo } from 'node:os';
import { BECAUSE, Cli, denied, failure, manifestOf, TASK_SYNC_1_0, TASK_SYNC_1_1 } from './cli';

const cli = new Cli();
beforeAll(() => cli.start());

describe('the life of an approval', () => {
  it('installs, and says what is declared', async () => {
    expect(await cli.ok('install', TASK_SYNC_1_0)).toMatch(
      /^Installed task-sync 1\.0\.0 .*\n +declares: read:comments, read:tasks\n$/,
    );
    expect(await cli.run('install', TASK_SYNC_1_0)).toEqual(
      failure(2, /already_installed.*\n.*upgrade/),
    );
  });

  it.each([
    ['grant task-sync team-a', /name the capabilities.*\n.*read:comments, read:tasks/],
    ['grant task-sync team-a read:tasks --all', /name the capabilities/],
    ['grant task-sync team-a write:tasks', /undeclared_capability/],
    ['grant task-sync team-a --all --expires 2030-01-31', /not a time\n.*30d/],
    ['grant task-sync team-a --all --digest 00', /manifest_digest_mismatch/],
    ['grant nothing team-a --all', /"nothing" is not installed.*\n.*installations/],
    ['narrow task-sync team-a', /--none/],
    ['revoke task-sync team-a', /approval_not_found/],
    ['review task-sync team-a --all --yes', /nothing to review/],
  ])('refuses "%s", and stores nothing', async (words, message) => {
    expect(await cli.run(words)).toEqual(failure(2, message));
    expect((await cli.api.listEvents()).items).toHaveLength(1);
  });

  it('grants as the OS user, with the command as the reason', async () => {
    const before = Date.now();
    const { approval } = await cli.json('grant task-sync team-a --all --expires 30d');
    const granted = Date.parse(approval.expires_at) - 30 * 864e5;
    expect(granted).toBeGreaterThanOrEqual(before);
    expect(granted).toBeLessThanOrEqual(Date.now());
    expect((await cli.api.listEvents({ type: 'grant' })).items).toMatchObject([
      { actor: userInfo().username, reason: 'approval-ledger grant task-sync team-a --all' },
    ]);
    expect(await cli.ok('check task-sync team-a host.v2.read:comments')).toBe('allowed\n');
  });

  it('shows an upgrade without making it, then makes it', async () => {
    expect(await cli.ok('upgrade --dry-run', TASK_SYNC_1_1)).toMatch(
      /\+ write:tasks\n +\+ secrets \(fenced\)\n1 approval would deny/,
    );
    await cli.ok('check task-sync team-a read:tasks');
    await cli.ok('upgrade', TASK_SYNC_1_1);
    expect(await cli.ok('approvals --requires-review')).toMatch(
      /task-sync +team-a +needs review +1 .* nothing\n$/,
    );
  });

  it('shows a review, and without a terminal approves only with --yes', async () => {
    const shown =
      /\+ write:tasks\n +\+ secrets \(fenced.*\n +carried over: read:comments, read:tasks\n/;
    expect(await cli.run('review task-sync team-a --yes')).toMatchObject({
      code: 2,
      stdout: expect.stringMatching(shown),
    });
    expect(await cli.run('review task-sync team-a --all')).toEqual(
      failure(2, /write:tasks[^]*--yes/),
    );
    expect(await cli.run('check task-sync team-a read:tasks')).toEqual(
      denied('unavailable_capability'),
    );
    expect(await cli.ok('review task-sync team-a --all --yes')).toMatch(shown);
    await cli.ok('check task-sync team-a write:tasks');
  });

  it('says what a new grant drops, and narrows to nothing', async () => {
    expect(await cli.ok('grant task-sync team-a read:tasks write:tasks')).toMatch(
      /- read:comments \(no longer approved\)/,
    );
    expect((await cli.json('narrow task-sync team-a --none')).approval).toMatchObject({
      state: 'active',
      capability_ids: [],
    });
  });
});

it('shows fenced declarations to a reviewer whose key may not read history', async () => {
  await cli.installed('fenced', 'team-a');
  await cli.ok(
    'upgrade',
    cli.write('fenced.json', manifestOf('fenced', '2.0.0', { api_read: ['tasks'], secrets: true })),
  );
  const token = await cli.tokenWith('approve');
  expect(await cli.ok('review fenced team-a read:tasks --yes --token', token)).toMatch(
    /fenced, left to the host: secrets/,
  );
});

it('disables and enables, keeping the approval', async () => {
  const id = await cli.installed('switched', 'team-a');
  await cli.ok('disable switched');
  expect(await cli.run('check switched team-a read:tasks')).toEqual(
    denied('installation_disabled'),
  );
  expect(await cli.ok('installations --status disabled')).toMatch(
    new RegExp(`^PLUGIN.*\nswitched +1.0.0 +disabled +- +${id} .*\n$`),
  );
  await cli.ok('enable', id);
  expect(await cli.json('installations', id)).toMatchObject([{ status: 'enabled' }]);
  await cli.ok('check switched team-a read:tasks');
});

describe('check', () => {
  let id: string;
  beforeAll(async () => {
    id = await cli.installed('checked', 'team-a');
  });

  it.each([
    ['unknown team-a read:tasks', 'missing_capability_approval'],
    ['checked team-b read:tasks', 'missing_capability_approval'],
    ['checked team-a write:merge', 'human_reserved'],
    ['checked team-a tasks', 'unsupported_capability'],
    ['checked team-a read:tasks --revision 7', 'stale_capability_revision'],
  ])('denies %s as %s', async (words, reason) => {
    expect(await cli.run(`check ${words}`)).toEqual(denied(reason));
  });

  it.each([
    ['checked team-a', /missing required argument/],
    ['checked team-a read:tasks --version', /unknown option/],
    ['checked team-a read:\ttasks', /malformed_request/],
    ['checked team-a read:tasks --token wrong', /unauthenticated.*\n.*LEDGER_TOKEN/],
  ])('exits 2 for %j', async (words, message) => {
    expect(await cli.run(`check ${words}`)).toEqual(failure(2, message));
  });

  it('needs only the authorize scope, given an installation id', async () => {
    const token = await cli.tokenWith('authorize');
    expect(await cli.ok(`check ${id} team-a read:tasks --token`, token)).toBe('allowed\n');
    expect(await cli.run('check checked team-a read:tasks --token', token)).toEqual(
      failure(2, /installation id/),
    );
  });
});

describe('keys', () => {
  it('prints only the token, which works until the key is revoked by name', async () => {
    const create =
      'keys create reader --scope read audit --workspace team-a --expires 1h --audit-id key-1';
    const token = (await cli.ok(create)).trim();
    await cli.ok('approvals --token', token);
    const table = await cli.ok('keys list');
    expect(table).toMatch(/\nreader +\S+ +audit, read +team-a +- +\d{4}-\S+ +-\n/);
    expect(table).not.toContain(token);
    await cli.ok('keys revoke reader');
    expect(await cli.run('approvals --token', token)).toEqual(failure(2, /unauthenticated/));
  });

  it('fails rather than print no token for a key made before', async () => {
    await cli.ok('keys create once --scope read --audit-id key-2');
    expect(await cli.run('keys create once --scope read --audit-id key-2')).toEqual(
      failure(2, /cannot be shown again/),
    );
  });

  it('does not guess between keys of one name', async () => {
    const twin = () => cli.api.createKey({ ...BECAUSE, name: 'twin', scopes: ['read'] });
    const [{ key }] = await Promise.all([twin(), twin()]);
    expect(await cli.run('keys revoke twin')).toEqual(failure(2, /2 keys are named/));
    expect((await cli.json('keys revoke', key.key_id)).key).toMatchObject({
      key_id: key.key_id,
      revoked_at: expect.any(String),
    });
  });
});
