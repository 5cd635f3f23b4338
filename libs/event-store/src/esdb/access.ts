import { readFileSync } from 'node:fs';
import type { OutgoingHttpHeaders } from 'node:http2';
import { createSecureContext, type SecureContext } from 'node:tls';
import { invalidUrl, type EsdbSettings } from './esdb-url';

/** What it takes to call any node of one cluster. */
export interface Access {
  readonly tls: SecureContext | undefined;
  readonly headers: OutgoingHttpHeaders;
}

export function accessFor(settings: EsdbSettings): Access {
  const headers: OutgoingHttpHeaders = { 'connection-name': 'approval-ledger' };
  // A server without TLS checks no credentials, so they would be exposed for nothing.
  if (!settings.tls) return { tls: undefined, headers };
  if (settings.credentials) {
    const { username, password } = settings.credentials;
    headers.authorization = `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`;
  }
  return { tls: secureContext(settings), headers };
}

function secureContext({ tlsCAFile, userCertFile, userKeyFile }: EsdbSettings): SecureContext {
  const read = (path: string | undefined) => (path === undefined ? undefined : readFileSync(path));
  try {
    return createSecureContext({
      ca: read(tlsCAFile),
      cert: read(userCertFile),
      key: read(userKeyFile),
    });
  } catch {
    throw invalidUrl('tlsCAFile, userCertFile or userKeyFile cannot be read as PEM');
  }
}
