import * as http from 'node:http';
import * as https from 'node:https';
import { WORKSPACE_HEADER, type Problem } from './api';
import { LedgerRefusal, LedgerUnreachable } from './errors';
import { encode, wireFormOf, type RouteName } from './wire-form';

export interface ConnectionOptions {
  /** `http://127.0.0.1:7420` by default. It may have a path, for a ledger behind a proxy. */
  readonly url?: string;
  readonly token: string;
  /** Confines every call to this workspace, as if the key were bound to it. */
  readonly workspace?: string;
  /** PEM certificates to trust, instead of Node's own. */
  readonly ca?: string | Buffer;
}

export interface Exchange {
  readonly name: RouteName;
  readonly request: object | string;
  /** The longest silence to put up with. */
  readonly timeoutMs: number;
  readonly signal?: AbortSignal;
  readonly headers?: Readonly<Record<string, string>>;
}

/** Below the ledger's own idle timeout, so that a connection is not reused just as it closes. */
const IDLE_MS = 30_000;
const CERTIFICATE_FAULT = /CERT|SSL|TLS|SIGNATURE|EPROTO/;

/** One attempt at one call. It uses `node:http`, as `fetch` would rewrite an id such as "..". */
export class Connection {
  private readonly url: URL;
  private readonly agent: http.Agent;
  private readonly headers: Record<string, string>;
  private closed = false;

  constructor({ url = 'http://127.0.0.1:7420', token, workspace, ca }: ConnectionOptions) {
    if (!/^https?:\/\//.test(url) || !URL.canParse(url))
      throw new TypeError("the ledger's url must start with http:// or https://");
    if (typeof token !== 'string' || !/^[!-~]+$/.test(token.trim()))
      throw new TypeError("the ledger's token is missing, or is not visible ASCII");
    this.url = new URL(url);
    const pooling = { keepAlive: true, timeout: IDLE_MS };
    this.agent =
      this.url.protocol === 'https:'
        ? new https.Agent({ ...pooling, ca })
        : new http.Agent(pooling);
    this.headers = { authorization: `Bearer ${token.trim()}`, 'content-type': 'application/json' };
    if (workspace !== undefined) this.headers[WORKSPACE_HEADER] = encode('workspace', workspace);
  }

  /** The whole response, in the shape that the operation's types give it. */
  async call(exchange: Exchange): Promise<unknown> {
    const response = await this.open(exchange);
    const body = await this.textOf(response, exchange);
    if (exchange.name === 'getCheckpoint') return { checkpoint: body };
    if (exchange.name === 'getMetrics') return { metrics: body };
    if (exchange.name === 'exportEvents')
      return { csv: body, next_cursor: response.headers['next-cursor'] };
    return this.objectOf(body, response);
  }

  /** A streamed response, as text that always ends at the end of a line. */
  async *lines(exchange: Exchange): AsyncGenerator<string> {
    const response = await this.open(exchange);
    let rest = '';
    for await (const chunk of this.chunksOf(response, exchange)) {
      const end = chunk.lastIndexOf('\n') + 1;
      if (end > 0) yield rest + chunk.slice(0, end);
      rest = end > 0 ? chunk.slice(end) : rest + chunk;
    }
    if (rest !== '') throw this.unreachable('its answer was cut short');
  }

  close(): void {
    this.closed = true;
    this.agent.destroy();
  }

  private async open(exchange: Exchange): Promise<http.IncomingMessage> {
    if (this.closed) throw this.unreachable('the client is closed', false);
    const { method, path, body } = wireFormOf(exchange.name, exchange.request);
    const { timeoutMs, signal } = exchange;
    const response = await new Promise<http.IncomingMessage>((resolve, reject) => {
      const options = {
        agent: this.agent,
        method,
        path: this.url.pathname.replace(/\/$/, '') + path,
        headers: { ...exchange.headers, ...this.headers },
        timeout: timeoutMs,
        signal,
      };
      const request = (this.url.protocol === 'https:' ? https : http).request(
        this.url,
        options,
        resolve,
      );
      request.on('timeout', () =>
        request.destroy(this.unreachable(`no answer in ${timeoutMs} ms`)),
      );
      request.on('error', (error) => reject(this.failureOf(error, signal)));
      request.end(body);
    });
    if ((response.statusCode ?? 0) < 300) return response;
    const text = await this.textOf(response, exchange);
    const problem = this.objectOf(text, response) as Partial<Problem>;
    // A proxy may have problem documents of its own.
    if (!String(problem.type).startsWith('urn:approval-ledger:')) throw this.notALedger(response);
    throw new LedgerRefusal(problem as Problem);
  }

  private objectOf(text: string, response: http.IncomingMessage): object {
    try {
      const value: unknown = JSON.parse(text);
      if (typeof value === 'object' && value !== null) return value;
    } catch {
      // Told below.
    }
    throw this.notALedger(response);
  }

  private async textOf(response: http.IncomingMessage, exchange: Exchange): Promise<string> {
    let text = '';
    for await (const chunk of this.chunksOf(response, exchange)) text += chunk;
    return text;
  }

  private async *chunksOf(
    response: http.IncomingMessage,
    { signal }: Exchange,
  ): AsyncGenerator<string> {
    try {
      yield* response.setEncoding('utf8') as AsyncIterable<string>;
    } catch (error) {
      throw this.failureOf(error as Error, signal);
    }
  }

  private failureOf(error: NodeJS.ErrnoException, signal: AbortSignal | undefined): Error {
    if (signal?.aborted) return signal.reason as Error;
    if (error instanceof LedgerUnreachable) return error;
    const cause = error.code ?? error.message;
    return this.unreachable(cause, !CERTIFICATE_FAULT.test(cause));
  }

  private notALedger({ statusCode = 0 }: http.IncomingMessage): LedgerUnreachable {
    return this.unreachable(`something else answered, with HTTP ${statusCode}`, statusCode >= 500);
  }

  private unreachable(cause: string, transient = true): LedgerUnreachable {
    return new LedgerUnreachable(
      `cannot reach the ledger at ${this.url.origin}: ${cause}`,
      transient,
    );
  }
}
