import { installPlugin, manifestText } from '../../support/examples';
import type { Endpoint } from '../../support/transports';
import { times } from './observe';

/** Installs plugins whose events and rows take about 250 KiB each. */
export async function storeLongEvents(ledger: Endpoint, count: number): Promise<void> {
  const read = times(1000, (index) => `resource_${index}`.padEnd(240, 'x'));
  for (let left = count; left > 0; left--) await installPlugin(ledger, manifestText({ read }));
}
