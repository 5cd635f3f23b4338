import type { Client } from 'pg';
import { errorCode } from '../socket-errors';
import { failure } from './postgres-errors';

export const CHANNEL = 'approval_ledger';

/** Step n takes the schema from version n to n + 1. Released steps never change. */
const MIGRATIONS = [
  `DO $$ BEGIN
     -- IF NOT EXISTS would demand the right to create schemas even where this one was provided.
     IF to_regnamespace('approval_ledger') IS NULL THEN CREATE SCHEMA approval_ledger; END IF;
   END $$;

   CREATE TABLE approval_ledger.migrations (version integer PRIMARY KEY);

   CREATE TABLE approval_ledger.events (
     position bigint NOT NULL,
     version integer NOT NULL,
     ledger text COLLATE "C" NOT NULL,
     stream text COLLATE "C" NOT NULL,
     bytes bytea NOT NULL,
     PRIMARY KEY (ledger, position),
     UNIQUE (stream, ledger, version)
   );

   CREATE FUNCTION approval_ledger.refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
   BEGIN
     RAISE 'events are append-only';
   END $$;
   CREATE TRIGGER refuse_change BEFORE UPDATE OR DELETE OR TRUNCATE ON approval_ledger.events
     FOR EACH STATEMENT EXECUTE FUNCTION approval_ledger.refuse_change();
   -- Otherwise session_replication_role would switch it off.
   ALTER TABLE approval_ledger.events ENABLE ALWAYS TRIGGER refuse_change;

   CREATE FUNCTION approval_ledger.require_primary() RETURNS boolean STABLE LANGUAGE plpgsql AS $$
   BEGIN
     IF pg_is_in_recovery() THEN
       RAISE read_only_sql_transaction USING MESSAGE = 'this server is a standby';
     END IF;
     RETURN true;
   END $$;

   -- Append i takes the next entry_counts[i] entries, which lie end to end in payload.
   CREATE PROCEDURE approval_ledger.append(
     ledger_name text, streams text[], expected_versions integer[], entry_counts integer[],
     entry_sizes integer[], payload bytea, stop_at_conflict boolean, INOUT appended boolean[]
   ) LANGUAGE plpgsql AS $$
   DECLARE
     head bigint;
     stream_version integer;
     entry integer := 1;
     entry_start integer := 1;
   BEGIN
     PERFORM approval_ledger.require_primary();
     IF current_setting('synchronous_commit') <> 'remote_apply' THEN
       SET LOCAL synchronous_commit = on;
     END IF;
     -- Held until the commit is visible, so no position shows before a lower one does.
     PERFORM pg_advisory_xact_lock(hashtext('approval_ledger.events'), hashtext(ledger_name));
     -- A plan for max() that is made on a small table goes on reading every row of a large one.
     head := coalesce((SELECT position FROM approval_ledger.events
                       WHERE ledger = ledger_name ORDER BY position DESC LIMIT 1), 0);

     FOR i IN 1 .. cardinality(streams) LOOP
       stream_version := coalesce((SELECT version FROM approval_ledger.events
                                   WHERE stream = streams[i] AND ledger = ledger_name
                                   ORDER BY version DESC LIMIT 1), 0);
       appended[i] := stream_version = expected_versions[i];
       EXIT WHEN stop_at_conflict AND NOT appended[i];
       FOR n IN 1 .. entry_counts[i] LOOP
         IF appended[i] THEN
           head := head + 1;
           INSERT INTO approval_ledger.events (position, version, ledger, stream, bytes)
             VALUES (head, stream_version + n, ledger_name, streams[i],
                     substr(payload, entry_start, entry_sizes[entry]));
         END IF;
         entry_start := entry_start + entry_sizes[entry];
         entry := entry + 1;
       END LOOP;
     END LOOP;

     IF true = ANY (appended) THEN PERFORM pg_notify('${CHANNEL}', ledger_name); END IF;
     -- Left to itself the server would keep the lock until the client's next message, Sync.
     COMMIT;
   END $$`,
];

const UNDEFINED_TABLE = '42P01';

/** Needs no more than the right to read `migrations` when the schema is current. */
export async function migrate(client: Client): Promise<void> {
  let version = await storedVersion(client);
  for (let step; (step = MIGRATIONS[version]) !== undefined;) {
    try {
      // One message is one transaction, which the server finishes without the client.
      await client.query(
        `SELECT pg_advisory_xact_lock(hashtext('approval_ledger.migrations'), 0);
         ${step};
         INSERT INTO approval_ledger.migrations VALUES (${version + 1})`,
      );
    } catch (error) {
      const anotherReplicaDidIt = (await storedVersion(client)) > version;
      if (!anotherReplicaDidIt) throw error;
    }
    version = await storedVersion(client);
  }
  if (version > MIGRATIONS.length) {
    throw failure('its schema was written by a newer approval-ledger; upgrade this one');
  }
}

async function storedVersion(client: Client): Promise<number> {
  try {
    const { rows } = await client.query<{ version: number | null }>(
      'SELECT max(version) AS version FROM approval_ledger.migrations',
    );
    return rows[0]?.version ?? 0;
  } catch (error) {
    if (errorCode(error) === UNDEFINED_TABLE) return 0;
    throw error;
  }
}
