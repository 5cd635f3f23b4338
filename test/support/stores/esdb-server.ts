import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { makeCertificates, type Certificates } from './certificates';
import { freePort, ServerProcess } from './processes';
import { StoreServer } from './store-server';

export interface EsdbOptions {
  /** Without TLS the server checks no credentials and no rights. */
  readonly tls?: boolean;
  /** Command-line flags without their dashes, which override the harness's own. */
  readonly flags?: Record<string, string | number | boolean>;
}

/** Small enough for three nodes on a laptop. */
const FLAGS = {
  'node-ip': '127.0.0.1',
  'replication-ip': '127.0.0.1',
  'disable-log-file': true,
  'log-level': 'Information',
  'chunk-size': 16 * 1024 * 1024,
  'cached-chunks': 1,
  'chunks-cache-size': 32 * 1024 * 1024,
  'stream-existence-filter-size': 0,
  'stream-info-cache-capacity': 10_000,
  'max-mem-table-size': 100_000,
  'skip-db-verify': true,
  'stats-storage': 'None',
  'run-projections': 'None',
};

export function findEsdb(): string | undefined {
  return process.env.LEDGER_TEST_ESDB_BIN || undefined;
}

export async function startEsdb(options: EsdbOptions = {}): Promise<EsdbServer> {
  const server = new EsdbServer(await freePort(), options);
  await server.start();
  return server;
}

export class EsdbServer extends StoreServer {
  /** As the administrator. */
  readonly url: string;
  private readonly certificates: Certificates | undefined;

  constructor(
    port: number,
    private readonly options: EsdbOptions,
  ) {
    super(port, { stop: 'SIGTERM', kill: 'SIGKILL' });
    this.certificates = options.tls ? makeCertificates(this.directory.path) : undefined;
    this.url = this.urlFor('admin', 'changeit');
  }

  urlFor(user: string, password: string): string {
    if (!this.certificates) return `esdb://127.0.0.1:${this.port}?tls=false`;
    const caFile = encodeURIComponent(this.certificates.caFile);
    return `esdb://${user}:${password}@localhost:${this.port}?tlsCAFile=${caFile}`;
  }

  async start(): Promise<void> {
    const security = this.certificates && {
      'certificate-file': this.certificates.certificateFile,
      'certificate-private-key-file': this.certificates.keyFile,
      'trusted-root-certificates-path': dirname(this.certificates.caFile),
      'enable-atom-pub-over-http': true,
    };
    const flags = {
      db: this.dataPath,
      log: join(this.directory.path, 'log'),
      'node-port': this.port,
      ...FLAGS,
      ...(security ?? { insecure: true }),
      ...this.options.flags,
    };
    const args = Object.entries(flags).map(([name, value]) => `--${name}=${value}`);
    const env = { ...process.env, EVENTSTORE_TELEMETRY_OPTOUT: 'true' };
    this.process = new ServerProcess(findEsdb() ?? 'eventstored', args, this.logFile, { env });
    await this.process.ready(async () => {
      await this.request('/health/live');
      if (this.certificates) await this.request('/users/admin');
      if ('cluster-size' in flags) return;
      if (!(await this.request('/gossip')).includes('"Leader"')) throw new Error('no leader yet');
    });
  }

  /** A deposed leader exits to truncate its log, and counts on a supervisor to start it again. */
  async supervise(): Promise<void> {
    if (this.process?.endedByItself) await this.start();
  }

  pause(): void {
    this.process?.signal('SIGSTOP');
  }

  resume(): void {
    this.process?.signal('SIGCONT');
  }

  /** Adds a user with the least rights that a ledger needs, and gives its URL. Needs TLS. */
  async addLedgerUser(user: string, password: string): Promise<string> {
    await this.addUser(user, password);
    await this.allowReading('$all', user);
    await this.allowReading('$mem-gossip', user);
    return this.urlFor(user, password);
  }

  async addUser(loginName: string, password: string): Promise<void> {
    await this.request('/users/', { loginName, fullName: loginName, groups: [], password });
  }

  allowReading(stream: string, user: string): Promise<void> {
    return this.setMetadata(stream, { $acl: { $r: user } });
  }

  async setMetadata(stream: string, data: object): Promise<void> {
    await this.request(
      `/streams/${encodeURIComponent(stream)}/metadata`,
      [{ eventId: randomUUID(), eventType: '$metadata', data }],
      'application/vnd.eventstore.events+json',
    );
  }

  /** Calls the HTTP API as the administrator: a POST if there is a body. */
  async request(path: string, body?: object, type = 'application/json'): Promise<string> {
    const request = (this.certificates ? https : http).request({
      host: '127.0.0.1',
      port: this.port,
      path,
      method: body ? 'POST' : 'GET',
      headers: { accept: 'application/json', 'content-type': type },
      agent: false,
      signal: AbortSignal.timeout(5000),
      ...(this.certificates && {
        auth: 'admin:changeit',
        ca: readFileSync(this.certificates.caFile),
      }),
    });
    request.end(body && JSON.stringify(body));
    const [response] = (await once(request, 'response')) as [http.IncomingMessage];
    const answer = await text(response);
    if ((response.statusCode ?? 0) >= 300) throw new Error(`${path}: ${response.statusCode}`);
    return answer;
  }
}
