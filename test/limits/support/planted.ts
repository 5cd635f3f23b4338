import { createPrivateKey } from 'node:crypto';

/** The forms in which a signing key could leak. The PEM's first 16 bytes are the same for all. */
export function formsOfKey(pem: string): string[] {
  const seed = Buffer.from(createPrivateKey(pem).export({ format: 'jwk' }).d ?? '', 'base64url');
  const encodings = ['hex', 'base64url', 'base64'] as const;
  return [pem.split('\n')[1].slice(24), ...encodings.map((encoding) => seed.toString(encoding))];
}

/** The lines that hold a secret, or the end of one. */
export function leaksIn(texts: readonly string[], secrets: readonly string[]): string[] {
  const lines = texts.flatMap((text) => text.split('\n'));
  return lines.filter((line) => secrets.some((secret) => line.includes(secret.slice(-16))));
}
