import { once } from 'node:events';
import { collectDefaultMetrics } from 'prom-client';
import { Metrics } from '#ledger';
import { VERSION } from '../package-files';
import { listenersOf } from './listeners';
import { createLogger } from './logger';
import { openStore } from './open-store';
import { requireSharedSecrets, rootTokensOf, signingKeyOf } from './secrets';
import { listen } from './service';
import type { ServeSettings } from './settings';
import { tuneAfterLoad, tuneForShortCalls } from './tune-runtime';

/** Runs the service until SIGTERM or SIGINT. */
export async function serve(settings: ServeSettings): Promise<void> {
  const stopped = Promise.race([once(process, 'SIGTERM'), once(process, 'SIGINT')]);
  tuneForShortCalls();
  const listeners = listenersOf(settings);
  const deadlineMs = deadlineOf(settings);
  requireSharedSecrets(settings);
  const logger = createLogger(settings.logLevel);
  const opened = await openStore(settings, deadlineMs);
  try {
    const service = await listen(
      {
        store: opened.store,
        dataDirectory: settings.dataDir,
        rootTokens: rootTokensOf(settings),
        signingKey: signingKeyOf(settings),
        deadlineMs,
        logger,
      },
      listeners,
    );
    try {
      collectDefaultMetrics({ register: service.app.get(Metrics).registry });
      logger.info({ version: VERSION, http: service.url, grpc: service.grpcAddress }, 'listening');
      const loaded = service.load().then(() => {
        tuneAfterLoad();
        logger.info('ready');
      });
      await Promise.race([loaded.then(() => stopped), stopped]);
      logger.info('stopping');
    } finally {
      await service.stop();
    }
  } finally {
    await opened.close();
  }
}

function deadlineOf({ deadlineMs }: ServeSettings): number {
  const ms = Number(deadlineMs);
  if (Number.isInteger(ms) && ms >= 10 && ms <= 30_000) return ms;
  throw new Error('LEDGER_DEADLINE_MS must be a whole number from 10 to 30000');
}
