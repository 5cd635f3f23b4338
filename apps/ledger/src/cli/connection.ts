import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import { LedgerClient, type LedgerClientOptions } from '#client';
import { readTextFile } from '../read-text-file';
import { setting } from '../serve/settings';

export interface ConnectionFlags {
  readonly url: string;
  readonly token?: string;
  readonly dataDir: string;
  readonly caFile?: string;
}

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

export function withConnectionOptions(command: Command): Command {
  const options = [
    setting('--url <url>', 'where the ledger is', 'http://127.0.0.1:7420'),
    setting('--token <token>', "a key's token or the root token"),
    setting('--data-dir <path>', 'where a local ledger keeps its token', './data'),
    setting('--ca-file <path>', 'PEM certificates to trust'),
  ];
  for (const option of options) command.addOption(option.helpGroup('Connection:'));
  return command;
}

export function connectionOf(flags: ConnectionFlags): LedgerClientOptions {
  const { url, token, caFile } = flags;
  if (!/^https?:\/\//.test(url) || !URL.canParse(url))
    throw new Error('--url (LEDGER_URL) must be an address such as http://127.0.0.1:7420');
  return {
    url,
    token: token ?? localToken(flags),
    ca: caFile === undefined ? undefined : readTextFile(caFile, 'the certificates'),
  };
}

export function clientOf(flags: ConnectionFlags): LedgerClient {
  return new LedgerClient(connectionOf(flags));
}

/** The token file holds the root credential, so it never leaves this machine. */
function localToken({ url, dataDir }: ConnectionFlags): string {
  if (!LOOPBACK.test(new URL(url).hostname))
    throw new Error('set LEDGER_TOKEN: the token file is only ever sent to a loopback address');
  const path = join(dataDir, 'token');
  if (existsSync(path)) return readTextFile(path, 'the token');
  throw new Error(
    `no token in ${path}: set LEDGER_TOKEN, point --data-dir at the ledger's data directory, ` +
      'or start a ledger here with "approval-ledger serve"',
  );
}
