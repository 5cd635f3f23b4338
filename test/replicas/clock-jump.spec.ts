import { join } from 'node:path';
import { grantRequest, installPlugin, ok, question } from '../support/examples';
import { startLedger } from '../support/ledger-process';

const HOUR_MS = 3_600_000;

test('after a clock that ran a year ahead, times stay in order and expiry still works', async () => {
  const ledger = await startLedger({
    nodeFlags: ['--require', join(__dirname, 'preloads/shift-clock.js')],
    env: { TEST_CLOCK_SHIFT_MS: String(365 * 24 * HOUR_MS) },
  });
  const installation = await installPlugin(ledger);
  await ledger.stop();
  await ledger.start({ TEST_CLOCK_SHIFT_MS: '0' });

  const expires_at = new Date(Date.now() + HOUR_MS).toISOString();
  const { approval } = await ok(
    ledger,
    'grant',
    grantRequest(installation, 'acme', { expires_at }),
  );
  expect(approval.updated_at).toBe(installation.installed_at);
  expect(await ok(ledger, 'authorize', question(installation, 'acme'))).toMatchObject({
    allowed: true,
  });
});
