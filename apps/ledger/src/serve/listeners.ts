import { BlockList, isIPv6 } from 'node:net';
import { createSecureContext } from 'node:tls';
import { readTextFile } from '../read-text-file';
import type { ServeSettings } from './settings';

export interface Address {
  readonly host: string;
  readonly port: number;
}

export interface Tls {
  readonly cert: string;
  readonly key: string;
}

export interface Listeners {
  readonly http: Address;
  readonly grpc: Address;
  readonly tls: Tls | undefined;
}

/** A connection with no traffic for this long is closed. Feeds send heartbeats far more often. */
export const IDLE_TIMEOUT_MS = 60_000;
/** A whole request must arrive within this. */
export const REQUEST_TIMEOUT_MS = 10_000;
/** For each listener. */
export const MAX_CONNECTIONS = 10_000;

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet('127.0.0.0', 8);
LOOPBACK.addAddress('::1', 'ipv6');

export function listenersOf(settings: ServeSettings): Listeners {
  const tls = tlsOf(settings);
  const addressOf = (variable: string, text: string): Address => {
    const address = parseAddress(variable, text);
    if (tls || settings.plaintextProtectedBy || isLoopback(address.host)) return address;
    throw new Error(
      `${variable} is not a loopback address, and plain text there would expose tokens. Set ` +
        'LEDGER_TLS_CERT_FILE and LEDGER_TLS_KEY_FILE, or say what protects it: ' +
        'LEDGER_PLAINTEXT_PROTECTED_BY=proxy or LEDGER_PLAINTEXT_PROTECTED_BY=private-network',
    );
  };
  return {
    http: addressOf('LEDGER_HTTP_ADDRESS', settings.httpAddress),
    grpc: addressOf('LEDGER_GRPC_ADDRESS', settings.grpcAddress),
    tls,
  };
}

export function formatAddress({ host, port }: Address): string {
  return `${isIPv6(host) ? `[${host}]` : host}:${port}`;
}

function parseAddress(variable: string, text: string): Address {
  const [, bracketed, plain, port] = /^(?:\[([\da-f:.]+)\]|([\w.-]+)):(\d{1,5})$/i.exec(text) ?? [];
  const host = bracketed ?? plain;
  if (host === undefined || Number(port) > 65535) {
    throw new Error(`${variable} must be host:port, such as 127.0.0.1:7420 or [::1]:7420`);
  }
  return { host, port: Number(port) };
}

function isLoopback(host: string): boolean {
  return host === 'localhost' || LOOPBACK.check(host, isIPv6(host) ? 'ipv6' : 'ipv4');
}

function tlsOf({ tlsCertFile, tlsKeyFile }: ServeSettings): Tls | undefined {
  if (tlsCertFile === undefined && tlsKeyFile === undefined) return undefined;
  if (tlsCertFile === undefined || tlsKeyFile === undefined) {
    throw new Error('LEDGER_TLS_CERT_FILE and LEDGER_TLS_KEY_FILE must be set together');
  }
  const tls = {
    cert: readTextFile(tlsCertFile, 'the TLS certificate'),
    key: readTextFile(tlsKeyFile, 'the TLS key'),
  };
  try {
    createSecureContext(tls);
  } catch (error) {
    const { code = 'unreadable' } = error as NodeJS.ErrnoException;
    throw new Error(`the TLS files are not a PEM certificate and its unencrypted key (${code})`);
  }
  return tls;
}
