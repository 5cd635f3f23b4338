import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { leafHash } from '#merkle-log';
import { temporaryDirectory } from '../../../../test/support/ledger-process';
import { codec } from '../codec/event-codec';
import { isDamage, isHistoryFailure } from './history-errors';
import { HistoryFile } from './history-file';
import { TERMS } from './terms';

/** As SQLite does by itself when the disk fills. */
class RolledBackHistory extends HistoryFile {
  rollBack(): void {
    this.database.exec('ROLLBACK');
  }
}

test('a history that lost its open transaction refuses every use, and keeps what was saved', () => {
  const lines = readFileSync(
    join(__dirname, '../../../../test/fixtures/events-v1.jsonl'),
    'utf8',
  ).split('\n');
  const [first, second, third] = lines.slice(0, 3).map((line, index) => ({
    sequence: index + 1,
    line: Buffer.from(line),
    event: codec.decodeNumbered(line),
    nodes: leafHash(line),
  }));
  const position = { controlVersion: 1 };
  const history = new RolledBackHistory(join(temporaryDirectory(), 'history.db'));
  history.apply(first);
  history.save(position);
  history.apply(second);
  history.rollBack();

  const faults = [
    () => history.search([[TERMS.type(second.event.type)]], 0, 2, 'newestFirst', 1),
    () => history.commandsNamed(second.event, undefined),
    () => history.apply(third),
    () => history.save(position),
  ].map((use) => {
    try {
      return use();
    } catch (error) {
      return { reloads: isHistoryFailure(error), discards: isDamage(error) };
    }
  });
  expect(faults).toEqual(Array(4).fill({ reloads: true, discards: false }));

  history.close();
  const reopened = new HistoryFile(history.path);
  expect(reopened.progress.sequence).toBe(1);
  reopened.close();
});
