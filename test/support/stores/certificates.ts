import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

export interface Certificates {
  /** Alone in its directory, since EventStoreDB trusts all that it finds there. */
  readonly caFile: string;
  readonly certificateFile: string;
  readonly keyFile: string;
}

/** A new authority, and its certificate for a server on loopback. */
export function makeCertificates(directory: string): Certificates {
  const openssl = (args: string) =>
    execFileSync('openssl', args.split(/\s+/), { cwd: directory, stdio: 'pipe' });
  mkdirSync(join(directory, 'ca'));
  writeFileSync(
    join(directory, 'extensions'),
    [
      'subjectAltName=IP:127.0.0.1,DNS:localhost',
      'keyUsage=digitalSignature,keyEncipherment',
      'extendedKeyUsage=serverAuth,clientAuth',
    ].join('\n'),
  );
  openssl(`req -x509 -newkey rsa:2048 -nodes -keyout ca.key -out ca/ca.crt -days 2
    -subj /CN=ledger-test-ca -addext keyUsage=critical,keyCertSign,cRLSign`);
  openssl('req -newkey rsa:2048 -nodes -keyout node.key -out node.csr -subj /CN=eventstoredb-node');
  openssl(`x509 -req -in node.csr -CA ca/ca.crt -CAkey ca.key -set_serial 2 -days 2
    -extfile extensions -out node.crt`);
  return {
    caFile: join(directory, 'ca', 'ca.crt'),
    certificateFile: join(directory, 'node.crt'),
    keyFile: join(directory, 'node.key'),
  };
}
