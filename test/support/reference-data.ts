import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';

const ROOT = process.env.LEDGER_TEST_DATA_DIR ?? resolve(__dirname, '../../../shared');

/** Runs tests on third-party data that the repository does not carry, or says that it cannot. */
export function describeWithData(name: string, folder: string, body: (path: string) => void): void {
  const path = join(ROOT, folder);
  if (existsSync(path)) return describe(name, () => body(path));
  process.stderr.write(`SKIPPED: ${name}: set LEDGER_TEST_DATA_DIR to a folder with ${folder}/\n`);
  it.skip(name, () => undefined);
}
