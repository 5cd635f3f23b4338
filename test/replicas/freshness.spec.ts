import { Agent, request } from 'node:http';
import { setTimeout } from 'node:timers/promises';
import { grantRequest, question, why } from '../support/examples';
import type { LedgerProcess } from '../support/ledger-process';
import { replicaSettings } from '../support/store-settings';
import { describeEachNetworkStore } from '../support/stores/describe-stores';
import { headersOf, type Endpoint, type Json } from '../support/transports';
import { approved, during, inParallel, PATIENT, preload, startPair, stopAll } from './replica-set';

jest.setTimeout(600_000);

const ROUNDS = 10_000;
const AT_ONCE = 64;

const agent = new Agent({ keepAlive: true });
afterAll(() => agent.destroy());

/** `fetch` costs the test several times what the call costs the service. */
function post(ledger: Endpoint, path: string, body: Json, token?: string): Promise<Json> {
  const headers = { 'content-type': 'application/json', ...headersOf(ledger, { token }) };
  return new Promise((resolve, reject) => {
    request(`${ledger.url}/v1/${path}`, { method: 'POST', agent, headers }, (response) => {
      let text = '';
      response.on('data', (chunk) => (text += chunk)).on('end', () => resolve(JSON.parse(text)));
    })
      .on('error', reject)
      .end(JSON.stringify(body));
  });
}

async function command(ledger: Endpoint, path: string, body: Json): Promise<Json> {
  const answer = await post(ledger, path, body);
  if (!answer.sequence) throw new Error(`${path}: ${answer.detail}`);
  return answer;
}

type Approved = Awaited<ReturnType<typeof approved>>;

async function grantOn(writer: Endpoint, { installation }: Approved, workspace: string) {
  const { installation_id, workspace_id, ...grant } = grantRequest(installation, workspace);
  const path = `installations/${installation_id}/approvals/${workspace_id}`;
  await command(writer, `${path}/grant`, grant);
  return { ask: question(installation, workspace), revokePath: `${path}/revoke`, token: undefined };
}

async function mintOn(writer: Endpoint, { ask }: Approved, name: string) {
  const { key, token } = await command(writer, 'keys', { ...why(), name, scopes: ['authorize'] });
  return { ask, revokePath: `keys/${key.key_id}/revoke`, token };
}

const SUBJECTS = [
  { subject: 'approval', confer: grantOn, refusal: 'capability_revoked' },
  { subject: 'key', confer: mintOn, refusal: 'unauthenticated' },
];

/** Confers and revokes on A, asks B straight after each, and counts what B answers. */
async function revokeThenCheck(
  [a, b]: LedgerProcess[],
  confer: typeof grantOn | typeof mintOn,
  rounds: number,
) {
  const [subject, bystander] = [await approved(a), await approved(a)];
  const afterRevoke: Record<string, number> = {};
  let staleDenials = 0;
  const round = async (index: number) => {
    const { ask, revokePath, token } = await confer(a, subject, `round-${index}`);
    const check = async () => {
      const { allowed, reason, code } = await post(b, 'authorize', ask, token);
      return allowed ? 'allowed' : (reason ?? code);
    };
    for (; (await check()) !== 'allowed'; await setTimeout(10)) staleDenials++;
    await command(a, revokePath, why());
    const answer = await check();
    afterRevoke[answer] = (afterRevoke[answer] ?? 0) + 1;
  };
  await during(
    () => inParallel(rounds, AT_ONCE, round),
    (index) =>
      Promise.all([
        grantOn(a, bystander, `load-${index}`),
        post(b, 'authorize/batch', { requests: Array(20).fill(bystander.ask) }),
      ]),
  );
  return { afterRevoke, staleDenials };
}

describeEachNetworkStore('a revoke on one replica, then a check on another', (url) => {
  describe.each([
    { nodeFlags: [], isFresh: true, title: 'as built' },
    { nodeFlags: preload('without-catch-up'), isFresh: false, title: 'without the catch-up' },
  ])('$title', ({ nodeFlags, isFresh }) => {
    let pair: LedgerProcess[];
    beforeAll(async () => {
      pair = await startPair({ ...replicaSettings(url()), ...PATIENT }, { nodeFlags });
    });
    afterAll(() => stopAll(...pair));

    if (isFresh) {
      test.each(SUBJECTS)(`a revoked $subject never allows, in ${ROUNDS} rounds`, async (row) => {
        expect(await revokeThenCheck(pair, row.confer, ROUNDS)).toEqual({
          afterRevoke: { [row.refusal]: ROUNDS },
          staleDenials: 0,
        });
      });
    } else {
      test.each(SUBJECTS)('a revoked $subject does allow', async ({ confer }) => {
        const { afterRevoke } = await revokeThenCheck(pair, confer, 200);
        expect(afterRevoke.allowed).toBeGreaterThan(0);
      });
    }
  });
});
