import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { temporaryDirectory } from '../support/ledger-process';
import { runCli } from '../support/run-cli';

const TOKEN = 't'.repeat(32);
const occupied = createServer();
const directory = temporaryDirectory();
const rsaKey = join(directory, 'rsa.pem');
const occupiedAddress = () => `127.0.0.1:${(occupied.address() as AddressInfo).port}`;

beforeAll(async () => {
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 1024 });
  writeFileSync(rsaKey, privateKey.export({ type: 'pkcs8', format: 'pem' }));
  await once(occupied.listen(0, '127.0.0.1'), 'listening');
});
afterAll(() => void occupied.close());

/** HTTP's address is taken, so a start that should have been refused ends by itself all the same. */
async function refusalOf(env: Record<string, string>, flags: string[] = []): Promise<string> {
  const { code, stdout, stderr } = await runCli(['serve', ...flags], {
    env: {
      LEDGER_DATA_DIR: temporaryDirectory(),
      LEDGER_HTTP_ADDRESS: occupiedAddress(),
      LEDGER_GRPC_ADDRESS: '127.0.0.1:0',
      ...env,
    },
  });
  expect({ failed: code > 0, stdout }).toEqual({ failed: true, stdout: '' });
  expect(stderr).not.toMatch(/^\s+at /m);
  return stderr;
}

it('has a flag, a variable and the promised default for each setting', async () => {
  const help = (await runCli(['serve', '--help'])).stdout.replace(/\s+/g, ' ');
  const defaults = {
    name: 'approvals',
    'data-dir': './data',
    'http-address': '127.0.0.1:7420',
    'grpc-address': '127.0.0.1:7421',
    'deadline-ms': '1000',
  };
  const variableOf = (flag: string) => `LEDGER_${flag.toUpperCase().replaceAll('-', '_')}`;
  for (const flag of [
    ...Object.keys(defaults),
    'store',
    'token',
    'token-previous',
    'signing-key-file',
  ])
    expect(help).toMatch(new RegExp(`--${flag} <((?! --).)*env: ${variableOf(flag)}\\)`));
  for (const [flag, value] of Object.entries(defaults))
    expect(help).toContain(`default: "${value}", env: ${variableOf(flag)}`);
});

describe('refuses to start, naming the cause,', () => {
  it.each([
    [
      'a token of 31 characters',
      { LEDGER_TOKEN: TOKEN.slice(1) },
      /LEDGER_TOKEN must be at least 32/,
    ],
    ['a short previous token', { LEDGER_TOKEN_PREVIOUS: 'short' }, /LEDGER_TOKEN_PREVIOUS/],
    ['an address with no port', { LEDGER_GRPC_ADDRESS: '127.0.0.1' }, /LEDGER_GRPC_ADDRESS/],
    ['a name with a quote', { LEDGER_NAME: 'a"b' }, /LEDGER_NAME/],
    ['a deadline that is no number', { LEDGER_DEADLINE_MS: '1s' }, /LEDGER_DEADLINE_MS/],
    ['a certificate without its key', { LEDGER_TLS_CERT_FILE: rsaKey }, /LEDGER_TLS_KEY_FILE/],
    [
      'TLS files that are no certificate',
      { LEDGER_TLS_CERT_FILE: rsaKey, LEDGER_TLS_KEY_FILE: rsaKey },
      /not a PEM certificate/,
    ],
    ['a signing key that is not Ed25519', { LEDGER_SIGNING_KEY_FILE: rsaKey }, /Ed25519/],
    [
      'a signing key that is missing',
      { LEDGER_SIGNING_KEY_FILE: join(directory, 'absent') },
      /signing key.*absent|absent.*signing key/,
    ],
    [
      'a protection that is not named',
      { LEDGER_PLAINTEXT_PROTECTED_BY: 'true' },
      /proxy, private-network/,
    ],
    ['an address in use', {}, /in use.*LEDGER_HTTP_ADDRESS/],
  ])('with %s', async (_, env, cause) => {
    expect(await refusalOf(env)).toMatch(cause);
  });

  it.each([[{ LEDGER_TOKEN: TOKEN }], [{ LEDGER_SIGNING_KEY_FILE: rsaKey }]])(
    'with a network store and only one shared secret (%#)',
    async (secret) => {
      const LEDGER_STORE = `postgres://ledger:store-password@${occupiedAddress()}/ledger`;
      const refusal = await refusalOf({ LEDGER_STORE, ...secret });
      expect(refusal).toMatch(/LEDGER_TOKEN and LEDGER_SIGNING_KEY_FILE/);
      expect(refusal).not.toContain('store-password');
    },
  );

  // The data directory cannot be made, so that nothing is bound even if the refusal is missing.
  it.each([
    ['LEDGER_HTTP_ADDRESS', '0.0.0.0:0'],
    ['LEDGER_GRPC_ADDRESS', '[::]:0'],
  ])('with plain text on a %s beyond loopback', async (variable, address) => {
    const refusal = await refusalOf({ [variable]: address, LEDGER_DATA_DIR: join(rsaKey, 'data') });
    expect(refusal).toMatch(
      new RegExp(`${variable} is not a loopback.*LEDGER_PLAINTEXT_PROTECTED_BY`),
    );
  });

  it('with a bad flag, which outranks a good variable', async () => {
    expect(await refusalOf({ LEDGER_NAME: 'good' }, ['--name', 'a"b'])).toMatch(/LEDGER_NAME/);
  });
});
