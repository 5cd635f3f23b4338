import { headersOf, RPCS, type Endpoint } from '../../support/transports';
import { framedRequest, grpcSession, grpcStream, outcomeOf } from './raw-clients';
import { times } from './observe';

const PER_CONNECTION = 256;

/** Opens feeds, which stay open until `hangUp`. Gives `open` or the error code for each. */
export async function openFeeds(ledger: Endpoint, count: number): Promise<string[]> {
  const fates: string[] = [];
  while (fates.length < count) {
    const session = grpcSession(ledger);
    const opening = times(Math.min(PER_CONNECTION, count - fates.length), () => {
      const feed = grpcStream(session, RPCS.watchEvents.path, headersOf(ledger));
      feed.end(framedRequest('watchEvents', { actor: 'nobody' }));
      return new Promise<string>((resolve) => {
        feed.once('data', () => resolve('open'));
        void outcomeOf(feed).then(({ code }) => resolve(code));
      });
    });
    fates.push(...(await Promise.all(opening)));
  }
  return fates;
}
