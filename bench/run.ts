import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { cleanUpLedgers } from '../test/support/ledger-process';
import { CORES, describeMachine, pinThisProcess } from './machine';
import { chartOf, comparisons } from './report';
import { commands } from './suites/commands';
import { decisions } from './suites/decisions';
import { growth } from './suites/growth';
import { rebuilds } from './suites/rebuilds';

const SUITES: Record<string, () => Promise<void>> = { decisions, commands, rebuilds, growth };

async function main(): Promise<void> {
  const { values, positionals } = parseArgs({
    options: { chart: { type: 'boolean' } },
    allowPositionals: true,
  });
  const names = positionals.length > 0 ? positionals : Object.keys(SUITES);
  if (!names.every((name) => name in SUITES))
    throw new Error(`the suites are ${Object.keys(SUITES).join(', ')}`);
  console.log(describeMachine());
  pinThisProcess(CORES.load);
  for (const name of names) await SUITES[name]().finally(cleanUpLedgers);
  if (values.chart) {
    const charted = comparisons.filter(
      ({ peer, unit, work }) => peer === 'Cerbos' && unit === '/s' && !work.includes('h2load'),
    );
    writeFileSync(join(__dirname, '../docs/performance.svg'), chartOf(charted));
  }
}

// The stores' servers end with this process.
main().then(
  () => process.exit(),
  (error) => {
    console.error(error);
    process.exit(1);
  },
);
