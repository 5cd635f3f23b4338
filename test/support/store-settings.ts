import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { temporaryDirectory } from './ledger-process';
import {
  describeEachNetworkStore,
  randomLedgerName,
  type StoreKind,
} from './stores/describe-stores';

/** What the replicas of one new ledger on a network store share. */
export function replicaSettings(url: string): Record<string, string> {
  const keyFile = join(temporaryDirectory(), 'signing-key');
  writeFileSync(
    keyFile,
    generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' }),
  );
  return {
    LEDGER_STORE: url,
    LEDGER_NAME: randomLedgerName(),
    LEDGER_TOKEN: randomBytes(24).toString('hex'),
    LEDGER_SIGNING_KEY_FILE: keyFile,
  };
}

/** Runs the block on each store. Each call of `newLedger` gives the settings of an empty ledger. */
export function describeOnEachStore(
  title: string,
  body: (newLedger: () => Record<string, string>, kind: StoreKind) => void,
): void {
  describe(`${title} on sqlite`, () => body(() => ({}), 'sqlite'));
  describeEachNetworkStore(title, (url, kind) => body(() => replicaSettings(url()), kind));
}
