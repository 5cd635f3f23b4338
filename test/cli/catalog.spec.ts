import { Cli, denied, failure, TASK_SYNC_1_0, TASK_SYNC_1_1 } from './cli';

const cli = new Cli();
beforeAll(() => cli.start());

it('publishes releases with their operations', async () => {
  const operations =
    '--operation pull=read:tasks --operation all=read:tasks,read:comments --operation ping=';
  const { release } = await cli.json(`releases publish ${operations}`, TASK_SYNC_1_0);
  expect(release.operations).toEqual({
    pull: ['host.v2.read:tasks'],
    all: ['host.v2.read:comments', 'host.v2.read:tasks'],
    ping: [],
  });
  await cli.ok('releases publish', TASK_SYNC_1_1);
  expect(await cli.ok('releases list task-sync')).toMatch(
    /1\.0\.0 +published .*pull.*\n.*1\.1\.0 +published/,
  );
  expect(await cli.run('releases publish --operation pull', TASK_SYNC_1_0)).toEqual(
    failure(2, /pull=read:tasks/),
  );
});

it('registers a workspace, and pins a release in it', async () => {
  const install = 'workspaces install task-sync team-a read:tasks --range ~1.0.0';
  expect(await cli.run(install)).toEqual(failure(2, /workspace_not_found.*\n.*workspaces create/));
  await cli.ok('workspaces create team-a --actor owner-1');
  expect(await cli.ok('workspaces show team-a')).toMatch(/^team-a is owned by owner-1/);
  expect(await cli.ok(install)).toMatch(/^Installed task-sync 1\.0\.0 in team-a/);
  expect(await cli.json('workspaces installations team-a')).toMatchObject([
    { version: '1.0.0', version_constraint: '~1.0.0' },
  ]);
});

it.each([
  ['1.0.0 pull', 0, /^allowed: installation/],
  ['1.0.0 all', 1, /^denied: capability_not_allowed/],
  ['1.1.0 pull', 1, /^denied: not_installed/],
])('resolves %s with exit code %i', async (words, code, line) => {
  expect(await cli.run(`resolve task-sync team-a ${words}`)).toEqual({
    code,
    stdout: expect.stringMatching(line),
    stderr: '',
  });
});

it('resolves by an installation id too', async () => {
  const [{ installation_id }] = await cli.json('workspaces installations team-a');
  expect(await cli.ok(`resolve ${installation_id} team-a 1.0.0 ping`)).toContain(installation_id);
});

it("records a person's key as that person, whoever the OS user is", async () => {
  const token = (await cli.ok('keys create own --scope approve --principal owner-1')).trim();
  expect((await cli.json('grant task-sync team-a read:tasks --token', token)).approval.actor).toBe(
    'owner-1',
  );
});

it("means a workspace's own installation before the host-wide one", async () => {
  const hostWide = await cli.installed('task-sync', 'team-a', 'team-b');
  await cli.ok('releases disable task-sync 1.0.0');
  expect(await cli.run('check task-sync team-a read:tasks')).toEqual(denied('release_disabled'));
  await cli.ok('check task-sync team-b read:tasks');

  await cli.ok('disable task-sync --workspace team-a');
  await cli.ok('uninstall task-sync --workspace team-a');
  expect((await cli.json('check task-sync team-a read:tasks')).receipt.installation_id).toBe(
    hostWide,
  );
});

it('never takes --workspace to mean the host-wide installation', async () => {
  expect(await cli.run('uninstall task-sync --workspace team-b')).toEqual(
    failure(2, /no installation of its own/),
  );
  await cli.ok('check task-sync team-b read:tasks');
});

it('rebuilds the projections, and waits until they are live', async () => {
  const sequence = (await cli.api.listEvents()).items.length;
  const live = ['state', 'history'].map((name) => ({ name, state: 'live', sequence }));
  expect(await cli.json('projections rebuild')).toMatchObject(live);
  expect(await cli.ok('projections status')).toMatch(new RegExp(`history +1 +${sequence} +live`));
  expect(await cli.run('projections rebuild other')).toEqual(failure(2, /projection_not_found/));
});
