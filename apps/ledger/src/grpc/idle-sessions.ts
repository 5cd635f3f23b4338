import type { ServerHttp2Session, ServerHttp2Stream } from 'node:http2';
import { IDLE_TIMEOUT_MS, REQUEST_TIMEOUT_MS } from '../serve/listeners';

/** Closes a connection that has made no call for a period, and drops one whose peer is gone. */
export function closeWhenIdle(session: ServerHttp2Session): void {
  let openCalls = 0;
  let wasUsed = false;
  const closed = (): number => openCalls--;
  session.on('stream', (stream: ServerHttp2Stream) => {
    openCalls++;
    wasUsed = true;
    stream.on('close', closed);
  });
  const check = setInterval(() => {
    const isIdle = openCalls === 0 && !wasUsed;
    wasUsed = false;
    if (session.destroyed) return;
    const patience = setTimeout(() => session.destroy(), REQUEST_TIMEOUT_MS).unref();
    if (isIdle) session.close();
    else session.ping(() => clearTimeout(patience));
  }, IDLE_TIMEOUT_MS).unref();
  session.once('close', () => clearInterval(check));
}
