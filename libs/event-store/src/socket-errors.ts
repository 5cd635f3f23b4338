export const CONNECTION_LOST = 'it is unreachable, or the connection was lost';

export type Causes = readonly (readonly [pattern: RegExp, cause: string])[];

const SOCKET_CAUSES: Causes = [
  [/CERT|UNABLE_TO_VERIFY/, 'its TLS certificate is not trusted, or is for another host'],
  [/^ERR_(SSL|TLS)_|^EPROTO$/, 'the TLS handshake failed; it may not use TLS'],
  [/^(ENOTFOUND|EAI_AGAIN)$/, 'it is unreachable: its host name does not resolve'],
];

export function errorCode(error: unknown): string {
  const code = (error as { code?: unknown } | undefined)?.code;
  return typeof code === 'string' ? code : '';
}

/** The first cause whose pattern matches. */
export function causeOf(text: string, causes: Causes): string | undefined {
  return causes.find(([pattern]) => pattern.test(text))?.[1];
}

/** Why a connection failed, without the address that Node's own message holds. */
export function socketCause(error: unknown): string {
  return causeOf(errorCode(error), SOCKET_CAUSES) ?? CONNECTION_LOST;
}
