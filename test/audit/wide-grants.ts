import { inParallel } from '../replicas/replica-set';
import { grantRequest, installPlugin, manifestText, ok } from '../support/examples';
import type { Endpoint } from '../support/transports';

/** An install, then grants that each show as some 45 kB in the history. */
export async function addWideGrants(ledger: Endpoint, count: number) {
  const read = Array.from({ length: 100 }, (_, n) => `${'resource_'.repeat(23)}${n}`);
  const installation = await installPlugin(ledger, manifestText({ read }));
  await inParallel(count, 8, (n) => ok(ledger, 'grant', grantRequest(installation, `ws-${n}`)));
  return installation;
}
