import fc from 'fast-check';
import {
  decisionOf,
  disable,
  enable,
  given,
  grant,
  install,
  LATER,
  manifestWith,
  narrow,
  NOW,
  review,
  revoke,
  tombstone,
  upgrade,
  V1,
  V2,
  type Decide,
  type Story,
} from '../../../test/support/rules';
import { approvalView, canonicalList, checkEvent, LedgerState, type LedgerEvent } from '.';

const seed = Number(process.env.LEDGER_SEED ?? 20_300_101);
const CAPABILITIES = ['host.v2.read:tasks', 'host.v2.read:users', 'host.v2.write:tasks'];
const RESERVED = 'host.v2.write:merge';
const MANIFESTS = [V1, V2, manifestWith({ version: '3.0.0', write: ['tasks', 'merge'] })];
const WORKSPACES = ['ws-1', 'ws-2'];

/** Each is aimed at the latest installation, and mostly names its digest, so that many succeed. */
const commands = fc.array(
  fc.record({
    command: fc.constantFrom(
      grant,
      grant,
      grant,
      review,
      review,
      narrow,
      revoke,
      upgrade,
      disable,
      enable,
      enable,
      tombstone,
      install,
    ),
    workspace_id: fc.constantFrom(...WORKSPACES),
    manifest: fc.constantFrom(...MANIFESTS),
    capability_ids: fc.subarray(CAPABILITIES),
    expected_revision: fc.constantFrom(undefined, undefined, undefined, 0, 1, 2),
    expires_at: fc.constantFrom(null, null, LATER),
  }),
  { maxLength: 40, size: 'max' },
);

type Commands = typeof commands extends fc.Arbitrary<infer Value> ? Value : never;

/** Calls `observe` after each command, with whether it was refused and the state before it. */
function play(
  plan: Commands,
  observe: (story: Story, refused: boolean, before: string) => void = () => undefined,
): Story {
  const story = given(install());
  for (const [index, { command, workspace_id, ...fields }] of plan.entries()) {
    const { installation_id, manifest_digest } = story.state.installations.all.slice(-1)[0].current;
    const aim =
      command === install
        ? { installation_id: `new-${index}` }
        : { installation_id, manifest_digest, workspace_id };
    const decide: Decide = command({ ...fields, ...aim });
    const before = snapshotOf(story.state);
    const refused = 'refused' in story.when(decide);
    if (!refused) story.and(decide);
    observe(story, refused, before);
  }
  return story;
}

function snapshotOf(state: LedgerState): string {
  return JSON.stringify([
    state.sequence,
    state.installations.all.map(({ current }) => current),
    state.approvals.all.map((row) => approvalView(state.standingOf(row, NOW))),
  ]);
}

/** Every question about every approval, at its revision and the one before, before and after expiry. */
function decisionsOf(state: LedgerState) {
  return state.approvals.all.flatMap(({ installation, workspace_id, revision: latest }) =>
    [...CAPABILITIES, RESERVED].flatMap((capability_id) =>
      [
        [latest, NOW],
        [latest - 1, NOW],
        [latest, LATER],
      ].map(([revision, now]) => {
        const { installation_id } = installation.current;
        return decisionOf(
          state,
          {
            installation_id,
            workspace_id,
            capability_id,
            revision,
            request_digest: 'req',
            method_digest: 'method',
          },
          now as string,
        );
      }),
    ),
  );
}

/** Read straight off the events, with none of the state or the gates. */
function shouldAllow(
  events: LedgerEvent[],
  receipt: ReturnType<typeof decisionOf>['receipt'],
): boolean {
  const own = events.filter(
    (event) => 'installation_id' in event && event.installation_id === receipt.installation_id,
  );
  const installed = own.findLast((event) => 'status' in event);
  const approved = own.findLast(
    (event) => 'after_revision' in event && event.workspace_id === receipt.workspace_id,
  );
  if (!installed || !approved || !('status' in installed) || !('after_revision' in approved))
    return false;
  const manifestAdmits =
    installed.status === 'enabled' &&
    installed.declared_capability_ids.includes(receipt.capability_id);
  const approvalAdmits =
    approved.type !== 'revoke' &&
    approved.after_revision === receipt.revision &&
    approved.after_digest === installed.manifest_digest &&
    approved.capability_ids.includes(receipt.capability_id) &&
    approved.expires_at !== receipt.observed_at;
  return manifestAdmits && approvalAdmits && receipt.capability_id !== RESERVED;
}

/** `property` gives how many telling cases it met, so that it cannot hold for want of any. */
function holds(property: (plan: Commands) => number): void {
  let met = 0;
  fc.assert(
    fc.property(commands, (plan) => void (met += property(plan))),
    { seed, numRuns: 100 },
  );
  expect(met).toBeGreaterThan(20);
}

describe(`for any commands (seed ${seed})`, () => {
  it('a request is allowed exactly when the manifest, the approval and the reserved list all admit it', () => {
    holds((plan) => {
      let allows = 0;
      play(plan, ({ state, events }, refused) => {
        const decisions = refused ? [] : decisionsOf(state);
        expect(
          decisions.filter(({ allowed, receipt }) => allowed !== shouldAllow(events, receipt)),
        ).toEqual([]);
        allows += decisions.filter(({ allowed }) => allowed).length;
      });
      return allows;
    });
  });

  it('a tombstone is the last event of its installation, which never allows again', () => {
    holds((plan) => {
      const { state, events } = play(plan);
      const tombstones = events.filter((event) => event.type === 'tombstone');
      for (const event of tombstones) {
        expect(events.findLast(({ stream }) => stream === event.stream)).toBe(event);
        expect(
          decisionsOf(state).filter(
            ({ allowed, receipt }) => allowed && event.stream.endsWith(receipt.installation_id),
          ),
        ).toEqual([]);
      }
      expect(state.installations.all.length - tombstones.length).toBeLessThanOrEqual(1);
      return tombstones.length;
    });
  });

  it('a refusal changes nothing', () => {
    holds((plan) => {
      let refusals = 0;
      play(plan, ({ state }, refused, before) => {
        expect(snapshotOf(state) === before).toBe(refused);
        refusals += Number(refused);
      });
      return refusals;
    });
  });

  it('the events, stored as JSON, pass the audit and give the same answers again', () => {
    holds((plan) => {
      const { state, events } = play(plan);
      const restarted = new LedgerState();
      for (const event of events.map((event) => ({
        ...event,
        ...JSON.parse(JSON.stringify(event)),
      }))) {
        checkEvent(restarted, event);
        restarted.evolve(event);
      }
      expect(snapshotOf(restarted)).toBe(snapshotOf(state));
      expect(decisionsOf(restarted)).toEqual(decisionsOf(state));
      return state.approvals.all.length;
    });
  });
});

it(`orders any text as its UTF-8 bytes (seed ${seed})`, () => {
  const text = fc.string({
    unit: fc.constantFrom('a', 'B', 'é', '～', '😀', '😁', '\u{10ffff}'),
    maxLength: 4,
  });
  const byBytes = (left: string, right: string) =>
    Buffer.compare(Buffer.from(left), Buffer.from(right));
  fc.assert(
    fc.property(fc.array(text), (list) => {
      expect(canonicalList(list)).toEqual([...new Set(list)].sort(byBytes));
    }),
    { seed },
  );
});
