import { Option, type Command } from 'commander';

/** The settings that name a ledger and its data directory, as commander gives them. */
export interface StoreSettings {
  readonly store?: string;
  readonly name: string;
  readonly dataDir: string;
}

export interface ServeSettings extends StoreSettings {
  readonly httpAddress: string;
  readonly grpcAddress: string;
  readonly token?: string;
  readonly tokenPrevious?: string;
  readonly signingKeyFile?: string;
  readonly tlsCertFile?: string;
  readonly tlsKeyFile?: string;
  readonly plaintextProtectedBy?: string;
  readonly deadlineMs: string;
  readonly logLevel: string;
}

/** Each setting is a flag, and an environment variable of the same name. */
export function setting(flags: string, description: string, fallback?: string): Option {
  const option = new Option(flags, description).default(fallback);
  return option.env(`LEDGER_${option.name().toUpperCase().replaceAll('-', '_')}`);
}

export function withStoreSettings(command: Command): Command {
  return command
    .addOption(
      setting(
        '--store <url>',
        'postgres://, esdb://, esdb+discover:// or kurrentdb://; SQLite in the data directory by default',
      ),
    )
    .addOption(setting('--name <name>', 'keeps ledgers apart in one database', 'approvals'))
    .addOption(setting('--data-dir <path>', "this replica's own files", './data'));
}

export function withServeSettings(command: Command): Command {
  return withStoreSettings(command)
    .addOption(setting('--http-address <host:port>', 'where HTTP listens', '127.0.0.1:7420'))
    .addOption(setting('--grpc-address <host:port>', 'where gRPC listens', '127.0.0.1:7421'))
    .addOption(
      setting(
        '--token <token>',
        'the root credential, of at least 32 characters; made at the first start by default',
      ),
    )
    .addOption(setting('--token-previous <token>', 'also accepted as root, during a rotation'))
    .addOption(
      setting(
        '--signing-key-file <path>',
        'an Ed25519 key in PKCS#8 PEM that signs checkpoints; made at the first start by default',
      ),
    )
    .addOption(setting('--tls-cert-file <path>', 'a PEM certificate chain, for both listeners'))
    .addOption(setting('--tls-key-file <path>', "the certificate's PEM private key"))
    .addOption(
      setting('--plaintext-protected-by <what>', 'allows plain text beyond loopback').choices([
        'proxy',
        'private-network',
      ]),
    )
    .addOption(
      setting('--deadline-ms <ms>', 'how long a call waits for proof of freshness', '1000'),
    )
    .addOption(
      setting('--log-level <level>', 'debug also logs reads and decisions', 'info').choices([
        'debug',
        'info',
        'warn',
        'error',
        'silent',
      ]),
    );
}
