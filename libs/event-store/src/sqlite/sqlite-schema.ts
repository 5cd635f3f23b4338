import type { SqliteDatabase } from './open-database';

/** Step n takes `user_version` from n to n + 1. Released steps never change. */
const MIGRATIONS = [
  `CREATE TABLE events (
     position INTEGER PRIMARY KEY,
     ledger TEXT NOT NULL,
     stream TEXT NOT NULL,
     version INTEGER NOT NULL,
     bytes BLOB NOT NULL
   ) STRICT;
   -- Where each stream ends. With an index instead, a commit would write a page for each stream in it.
   CREATE TABLE streams (
     ledger TEXT,
     stream TEXT,
     position INTEGER NOT NULL,
     PRIMARY KEY (ledger, stream)
   ) STRICT, WITHOUT ROWID;
   CREATE TRIGGER events_advance_stream AFTER INSERT ON events BEGIN
     INSERT INTO streams VALUES (new.ledger, new.stream, new.position)
       ON CONFLICT DO UPDATE SET position = new.position;
   END;
   CREATE TRIGGER events_refuse_update BEFORE UPDATE ON events
     BEGIN SELECT raise(ABORT, 'events are append-only'); END;
   CREATE TRIGGER events_refuse_delete BEFORE DELETE ON events
     BEGIN SELECT raise(ABORT, 'events are append-only'); END;
   -- INSERT OR REPLACE removes the old row without firing delete triggers.
   CREATE TRIGGER events_refuse_replace BEFORE INSERT ON events
     WHEN EXISTS (SELECT 1 FROM events WHERE position = new.position)
     BEGIN SELECT raise(ABORT, 'events are append-only'); END;`,
];

export function migrate(database: SqliteDatabase): void {
  const storedVersion = (): number => database.pragma('user_version', { simple: true }) as number;
  if (storedVersion() > MIGRATIONS.length) {
    throw new Error(`${database.name} was written by a newer approval-ledger; upgrade this one`);
  }
  if (storedVersion() === MIGRATIONS.length) return;
  database
    .transaction(() => {
      for (const step of MIGRATIONS.slice(storedVersion())) database.exec(step);
      database.pragma(`user_version = ${MIGRATIONS.length}`);
    })
    .immediate();
}
