import {
  disable,
  enable,
  given,
  grant,
  install,
  manifestWith,
  NOW,
  pin,
  publish,
  register,
  revoke,
  tombstone,
  upgrade,
  V1,
  V2,
  withdraw,
} from '../../../../test/support/rules';

const INSTALL = {
  type: 'install',
  installation_id: 'inst-1',
  ...V1,
  status: 'enabled',
  revision: 1,
  installed_at: NOW,
};
const PINNED = [register(), publish(), pin()];

it.each([
  ['an install starts enabled, at revision 1', [], install(), INSTALL],
  [
    'a plugin can be installed again after its tombstone',
    [install(), tombstone()],
    install({ installation_id: 'inst-2' }),
    { ...INSTALL, installation_id: 'inst-2' },
  ],
  [
    "a workspace's own installation leaves the host's slot free",
    PINNED,
    install({ installation_id: 'inst-2' }),
    { ...INSTALL, installation_id: 'inst-2' },
  ],
  [
    'an upgrade counts the active approvals of another digest',
    [install(), grant(), grant({ workspace_id: 'ws-2' }), revoke()],
    upgrade({ expected_revision: 1 }),
    {
      ...INSTALL,
      ...V2,
      type: 'upgrade',
      revision: 2,
      changes: {
        added: ['host.v2.read:users'],
        removed: ['host.v2.write:tasks'],
        fenced_added: [],
        fenced_removed: [],
        approvals_to_review: 1,
      },
    },
  ],
  [
    'a disable advances the revision',
    [install(), grant()],
    disable(),
    { ...INSTALL, type: 'disable', status: 'disabled', revision: 2 },
  ],
  [
    'an enable undoes it',
    [install(), disable()],
    enable(),
    { ...INSTALL, type: 'enable', revision: 3 },
  ],
  [
    'a tombstone is one event, however many approvals there are',
    [install(), grant(), grant({ workspace_id: 'ws-2' })],
    tombstone(),
    { ...INSTALL, type: 'tombstone', status: 'uninstalled', revision: 2 },
  ],
  [
    'a second install is refused, and told of the first',
    [install(), disable()],
    install({ installation_id: 'inst-2', manifest: V2 }),
    { refused: 'already_installed', installation_id: 'inst-1' },
  ],
  [
    'a tombstone at another revision is refused',
    [install(), disable()],
    tombstone({ expected_revision: 1 }),
    { refused: 'revision_conflict', current_revision: 2 },
  ],
])('%s', (_, past, command, outcome) => {
  expect(given(...past).when(command)).toEqual(outcome);
});

it.each([
  [
    'an upgrade to another plugin',
    'invalid_manifest',
    [install()],
    upgrade({ manifest: manifestWith({ id: 'Sync' }) }),
  ],
  ['an upgrade of a pinned installation', 'invalid_state', PINNED, upgrade()],
  ['a second disable', 'invalid_state', [install(), disable()], disable()],
  ['an enable of what is enabled', 'invalid_state', [install()], enable()],
  [
    'a confined enable of what the host disabled',
    'forbidden',
    [...PINNED, disable()],
    enable({ confined: true }),
  ],
  ['a tombstone of an enabled, pinned installation', 'invalid_state', PINNED, tombstone()],
  ['a second tombstone', 'installation_tombstoned', [install(), tombstone()], tombstone()],
  ['a second registration', 'already_exists', [register()], register()],
  [
    'a confined registration of an id with history',
    'already_exists',
    [install(), grant(), revoke()],
    register({ confined: true }),
  ],
  ['a second publication', 'already_exists', [publish(), withdraw()], publish()],
  ['a version with a leading v', 'invalid_manifest', [], publish({ version: 'v1.0.0' })],
  [
    'an operation that needs the undeclared',
    'undeclared_capability',
    [],
    publish({ operations: { list: ['host.v2.read:users'] } }),
  ],
  ['a pin in an unregistered workspace', 'workspace_not_found', [publish()], pin()],
  ['a pin of a disabled release', 'release_not_found', [register(), publish(), withdraw()], pin()],
])('refuses %s with %s', (_, refused, past, command) => {
  expect(given(...past).when(command)).toStrictEqual({ refused });
});

it("decides a workspace's install as an ordinary install and an ordinary grant", () => {
  expect(given(register(), publish()).when(pin())).toStrictEqual([
    { ...INSTALL, workspace_id: 'ws-1', version_constraint: '*' },
    given(install()).when(grant()),
  ]);
});

it.each([
  ['>=1.0.0 <2.0.0', ['1.0.0', '1.1.0-rc.1', '2.0.0'], '1.0.0'],
  ['>=1.1.0-0 <2.0.0', ['1.0.0', '1.1.0-rc.1', '2.0.0'], '1.1.0-rc.1'],
  ['>=1.1.0-0', ['1.1.0-rc.9', '1.1.0-rc.10', '1.2.0-rc.1'], '1.1.0-rc.10'],
  ['^1.0.0 || ^3.0.0', ['1.9.0', '3.1.0', '2.0.0'], '3.1.0'],
  ['*', ['1.0.1+a', '1.0.1+z', '1.0.1'], '1.0.1+z'],
  ['*', ['1.0.1+9', '1.0.1+10', '1.0.0+z'], '1.0.1+9'],
  ['*', ['1.0.1+Z', '1.0.1+a'], '1.0.1+a'],
])('in the range %s, of %j, picks %s in any order of publishing', (range, versions, picked) => {
  const rotations = versions.map((_, at) => [...versions.slice(at), ...versions.slice(0, at)]);
  for (const order of rotations.flatMap((rotation) => [rotation, rotation.toReversed()])) {
    const { catalog } = given(...order.map((version) => publish({ version }))).state;
    expect(catalog.select('sync', range)?.version).toBe(picked);
  }
});
