import { randomInt } from 'node:crypto';

export const IS_SOAK = process.env.LEDGER_SOAK === '1';

/** Set to replay one run. */
export const GIVEN_SEED = process.env.LEDGER_SEED ? Number(process.env.LEDGER_SEED) : undefined;

export const FIRST_SEED = GIVEN_SEED ?? randomInt(2 ** 30);

/** Jest can silence the console. */
export function report(title: string, figures: object): void {
  process.stderr.write(`${title}: ${JSON.stringify(figures)}\n`);
}
