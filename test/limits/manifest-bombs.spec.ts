import { why } from '../support/examples';
import { startLedger, type LedgerProcess } from '../support/ledger-process';
import { overHttp, TRANSPORTS } from '../support/transports';
import './support/effort';
import { eventCount, samplesOf, times } from './support/observe';

const HEAD = 'id: bomb\nversion: 1.0.0\n';
/** Processor time, which a busy machine does not stretch. Unbounded, these take minutes. */
const CPU_SECONDS = 3;

/** Each level is `link` of ten aliases of the level before. */
function aliasLevels(first: string, link: (aliases: string) => string): string {
  const levels = times(12, (n) => `a${n + 1}: &a${n + 1} ${link(`*a${n},`.repeat(10))}\n`);
  return `${HEAD}a0: &a0 ${first}\n${levels.join('')}`;
}

const BOMBS: Record<string, string> = {
  'aliases that multiply': aliasLevels('[x]', (aliases) => `[${aliases}]`),
  'aliases of empty lists that multiply': aliasLevels('[]', (aliases) => `[${aliases}]`),
  'merge keys that multiply': aliasLevels('{}', (aliases) => `{<<: [${aliases}]}`),
  'a long text, aliased': `${HEAD}a: &a ${'x'.repeat(900_000)}\nb: [${'*a,'.repeat(90)}]`,
  'thousands of aliases': `${HEAD}a: &a x\nb: [${'*a,'.repeat(20_000)}]`,
  'an alias of itself': `${HEAD}a: &a [*a]`,
  'a merge of itself': `${HEAD}a: &a {<<: *a}`,
  'lists nested 400,000 deep': `${HEAD}a: ${'['.repeat(400_000)}${']'.repeat(400_000)}`,
  'mappings nested 200,000 deep': `${HEAD}a: ${'{a: '.repeat(200_000)}`,
  'block lists nested 400,000 deep': `${HEAD}a:\n${'- '.repeat(400_000)}x`,
  'indentation 1,000 deep': HEAD + times(1000, (depth) => `${' '.repeat(depth)}a:\n`).join(''),
  '80,000 keys': HEAD + times(80_000, (n) => `k${n}: 1\n`).join(''),
  '100,000 documents': `${HEAD}---\n`.padEnd(400_000, '---\n'),
  '40,000 syntax errors': `${HEAD}${']'.repeat(40_000)}`,
  '200,000 bad escapes': `${HEAD}a: "${'\\q'.repeat(200_000)}"`,
  '2,000 capabilities': `${HEAD}capabilities: {api_read: [${times(2000, (n) => `r${n}`)}]}`,
  'a version of 900,000 digits': `id: bomb\nversion: ${'9'.repeat(900_000)}`,
};

let ledger: LedgerProcess;

beforeAll(async () => {
  ledger = await startLedger({
    nodeFlags: ['--max-old-space-size=128'],
    env: { LEDGER_DEADLINE_MS: '30000' },
  });
});

// One crash should fail one test.
afterEach(async () => {
  if (
    await fetch(`${ledger.url}/healthz`).then(
      ({ ok }) => ok,
      () => false,
    )
  )
    return;
  await ledger.stop('SIGKILL');
  await ledger.start();
});

describe.each(TRANSPORTS)('with a heap of 128 MiB, over $name', ({ send }) => {
  it.each(Object.keys(BOMBS))('a manifest with %s is refused cheaply', async (name) => {
    const before = (await samplesOf(ledger)).process_cpu_seconds_total;
    const { code } = await send(ledger, 'install', { ...why(), manifest: BOMBS[name] });
    expect(code).toBe('invalid_manifest');
    expect((await samplesOf(ledger)).process_cpu_seconds_total - before).toBeLessThan(CPU_SECONDS);
  });

  it('a manifest over 1 MiB is too large', async () => {
    const manifest = `${HEAD}#`.padEnd(1024 * 1024 + 1, 'x');
    expect((await send(ledger, 'install', { ...why(), manifest })).code).toBe('too_large');
  });
});

it.each([
  ['nested 1,000 deep', JSON.parse('['.repeat(1000) + ']'.repeat(1000))],
  ['of 300,000 values', times(300_000, () => [])],
])('a manifest sent as a JSON object %s is refused', async (_, extra) => {
  const manifest = { id: 'bomb', version: '1.0.0', extra };
  expect((await overHttp(ledger, 'install', { ...why(), manifest })).code).toBe('invalid_manifest');
});

it('stores none of them', async () => {
  expect(await eventCount(ledger)).toBe(0);
});
