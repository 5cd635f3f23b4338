import { execFile, execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Client } from 'pg';
import { makeCertificates, type Certificates } from './certificates';
import { freePort, ServerProcess } from './processes';
import { StoreServer } from './store-server';

const PASSWORD = 'superuser-secret';
const DEBIAN_ROOT = '/usr/lib/postgresql';

/** The directory of PostgreSQL's server programs, if they are installed. */
export function findPostgres(): string | undefined {
  const configured = spawnSync('pg_config', ['--bindir'], { encoding: 'utf8' }).stdout?.trim();
  const versions = existsSync(DEBIAN_ROOT) ? readdirSync(DEBIAN_ROOT) : [];
  const debian = versions.sort((a, b) => +b - +a).map((name) => join(DEBIAN_ROOT, name, 'bin'));
  return [configured, ...debian].find((path) => path && existsSync(join(path, 'initdb')));
}

/** With PostgreSQL's default settings, so commits are synced. */
export async function startPostgres({ tls = false } = {}): Promise<PostgresServer> {
  const server = new PostgresServer(await freePort(), tls);
  await server.start();
  return server;
}

export class PostgresServer extends StoreServer {
  /** As the superuser. */
  readonly url = this.urlFor('postgres', PASSWORD);
  private readonly programs = findPostgres() ?? '';
  private readonly runAs = { ...unprivilegedUser(), cwd: this.directory.path };
  readonly certificates: Certificates | undefined;

  constructor(port: number, tls = false) {
    super(port, { stop: 'SIGINT', kill: 'SIGQUIT' });
    this.certificates = tls ? makeCertificates(this.directory.path) : undefined;
    writeFileSync(join(this.directory.path, 'password'), PASSWORD);
    const { uid, gid } = this.runAs;
    if (uid !== undefined) execFileSync('chown', ['-R', `${uid}:${gid}`, this.directory.path]);
  }

  urlFor(user: string, password: string, database = 'postgres'): string {
    return `postgres://${user}:${password}@127.0.0.1:${this.port}/${database}`;
  }

  async start(): Promise<void> {
    if (!existsSync(this.dataPath)) await this.initialize();
    const settings = {
      port: this.port,
      listen_addresses: '127.0.0.1',
      unix_socket_directories: '',
      ...(this.certificates && {
        ssl: 'on',
        ssl_cert_file: this.certificates.certificateFile,
        ssl_key_file: this.certificates.keyFile,
      }),
    };
    const flags = Object.entries(settings).map(([name, value]) => `--${name}=${value}`);
    const postgres = join(this.programs, 'postgres');
    const args = ['-D', this.dataPath, ...flags];
    this.process = new ServerProcess(postgres, args, this.logFile, this.runAs);
    await this.process.ready(() => this.sql('SELECT 1'));
  }

  /** Runs statements as the superuser, on a connection of their own. */
  async sql(text: string, database?: string): Promise<Record<string, unknown>[]> {
    const client = new Client(this.urlFor('postgres', PASSWORD, database)).on('error', () => null);
    try {
      await client.connect();
      return (await client.query(text)).rows;
    } finally {
      await client.end();
    }
  }

  /** A streaming standby, which the caller disposes of. */
  async startStandby(): Promise<PostgresServer> {
    const standby = new PostgresServer(await freePort());
    const flags = ['--write-recovery-conf', '--checkpoint=fast', '--no-sync'];
    await standby.run('pg_basebackup', '-d', this.url, '-D', standby.dataPath, ...flags);
    await standby.start();
    return standby;
  }

  private async initialize(): Promise<void> {
    const passwordFile = join(this.directory.path, 'password');
    const login = ['--username=postgres', '--auth=scram-sha-256', `--pwfile=${passwordFile}`];
    await this.run('initdb', '-D', this.dataPath, '--no-sync', '--no-locale', '-EUTF8', ...login);
  }

  private async run(program: string, ...args: string[]): Promise<void> {
    await promisify(execFile)(join(this.programs, program), args, this.runAs);
  }
}

/** PostgreSQL refuses to run as root. */
function unprivilegedUser(): { uid?: number; gid?: number } {
  if (process.getuid?.() !== 0) return {};
  const user = spawnSync('id', ['postgres']).status === 0 ? 'postgres' : 'nobody';
  const id = (flag: string) => Number(execFileSync('id', [flag, user], { encoding: 'utf8' }));
  return { uid: id('-u'), gid: id('-g') };
}
