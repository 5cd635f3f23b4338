import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pino from 'pino';
import { BackupStore, type BackupSource } from '#ledger';
import { listen } from './service';

const ANY_LOOPBACK_PORT = { host: '127.0.0.1', port: 0 };

/**
 * Serves a backup, read-only and to this process alone, while `use` runs. The answers come from the
 * same code as a live ledger's.
 */
export async function withBackupServed<Result>(
  source: BackupSource,
  use: (connection: { url: string; token: string }) => Promise<Result>,
): Promise<Result> {
  const token = randomBytes(32).toString('hex');
  const dataDirectory = mkdtempSync(join(tmpdir(), 'approval-ledger-'));
  process.once('exit', () => rmSync(dataDirectory, { recursive: true, force: true }));
  const store = new BackupStore(source);
  const service = await listen(
    {
      store,
      dataDirectory,
      rootTokens: [token],
      signingKey: generateKeyPairSync('ed25519').privateKey,
      deadlineMs: 1000,
      logger: pino({ level: 'silent' }),
    },
    { http: ANY_LOOPBACK_PORT, grpc: ANY_LOOPBACK_PORT, tls: undefined },
  );
  try {
    await service.load();
    return await use({ url: service.url, token });
  } finally {
    await service.stop();
    await store.close();
  }
}
