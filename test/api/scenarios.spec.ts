import { describeOnEachStore } from '../support/store-settings';
import { APPROVALS } from './scenarios/approvals';
import { CATALOG } from './scenarios/catalog';
import { CONFINEMENT } from './scenarios/confinement';
import { DECISIONS } from './scenarios/decisions';
import { ERROR_ORDER } from './scenarios/errors';
import { HISTORY } from './scenarios/history';
import { INSTALLATIONS } from './scenarios/installations';
import { KEYS } from './scenarios/keys';
import { LIMITS } from './scenarios/limits';
import { RETRIES } from './scenarios/retries';
import { runScenario, type Stage } from './scenarios/run-scenario';
import { UPGRADES } from './scenarios/upgrades';
import { WORKSPACES } from './scenarios/workspaces';
import { OpenApi } from './support/openapi';
import { STATUSES } from './support/statuses';
import { LedgerWithClock } from './support/test-ledger';

const TABLE = {
  installations: INSTALLATIONS,
  approvals: APPROVALS,
  decisions: DECISIONS,
  upgrades: UPGRADES,
  retries: RETRIES,
  errors: ERROR_ORDER,
  limits: LIMITS,
  'lists and history': HISTORY,
  keys: KEYS,
  confinement: CONFINEMENT,
  catalog: CATALOG,
  workspaces: WORKSPACES,
};

function describeTable(transport: Stage['transport'], settings: () => Record<string, string>) {
  let stage: Stage;
  beforeAll(async () => {
    const ledger = await new LedgerWithClock(settings()).start();
    stage = { ledger, transport, openApi: await OpenApi.of(ledger) };
  });
  afterAll(() => stage.ledger.stop());

  describe.each(Object.entries(TABLE))('%s', (_, scenarios) => {
    it.each(Object.entries(scenarios))('%s', (_, steps) => runScenario(stage, steps));
  });
}

describeOnEachStore('over HTTP', (newLedger) => describeTable('HTTP', newLedger));
describe('over gRPC on sqlite', () => describeTable('gRPC', () => ({})));

it('has a scenario for every error that a healthy, idle service can give', () => {
  const steps = Object.values(TABLE).flatMap((scenarios) => Object.values(scenarios).flat());
  const shown = steps.map((step) => 'refusal' in step && step.refusal);
  expect(Object.keys(STATUSES).filter((code) => !shown.includes(code as never))).toEqual([
    'overloaded',
    'ledger_unavailable',
  ]);
});
