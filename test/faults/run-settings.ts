import { randomInt } from 'node:crypto';

export const IS_SOAK = process.env.LEDGER_SOAK === '1';

/** Set to replay one run. */
export const GIVEN_SEED = process.env.LEDGER_SEED ? Number(process.env.LEDGER_SEED) : undefined;

/** The quick form repeats itself, and the long form explores. */
export const FIRST_SEED = GIVEN_SEED ?? (IS_SOAK ? randomInt(2 ** 30) : 1);

/** Jest can silence the console. */
export function report(title: string, figures: object): void {
  process.stderr.write(`${title}: ${JSON.stringify(figures)}\n`);
}
