import type { Command } from 'commander';
import type { Event, LedgerClient, WatchEventsRequest } from '#client';
import { withBackupOption, withLedger, type SourceFlags } from './backup-source';
import { clientOf } from './connection';
import { filterOf, withFilterOptions, type FilterFlags } from './event-filter';
import { clientCommand, wholeNumber, type ClientFlags } from './options';
import { print, printable, remark, show } from './output';
import { saveFile } from './save-file';
import { storyOf } from './story';

type Name = string | undefined;

export function addHistoryCommands(program: Command): void {
  withFilterOptions(
    withBackupOption(
      clientCommand(
        program,
        'history [plugin] [workspace]',
        'tell who changed what, and why',
        'history task-sync team-a',
        'history --capability write:tasks --since 7d',
        'history --backup ledger.jsonl',
      ),
    ),
  ).action(history);

  withFilterOptions(
    clientCommand(
      program,
      'watch [plugin] [workspace]',
      'tell the history, then each event as it comes',
      'watch --type revoke',
      'watch --after 120 --json',
    ),
  )
    .option('--after <sequence>', 'start after this event', wholeNumber)
    .action(watch);

  withFilterOptions(
    withBackupOption(
      clientCommand(
        program,
        'export [file]',
        'write the history as CSV',
        'export audit.csv --since 90d',
        'export --workspace team-a',
      ),
    ),
  ).action(exportEvents);
}

function history(plugin: Name, workspace: Name, flags: SourceFlags & FilterFlags): Promise<void> {
  return withLedger(flags, async (client) => {
    const count = await tell(
      flags,
      client.events(await filterOf(client, flags, plugin, workspace)),
    );
    if (count === 0 && !flags.json) print(['Nothing found.']);
  });
}

async function watch(
  plugin: Name,
  workspace: Name,
  flags: ClientFlags & FilterFlags & { after?: number },
): Promise<void> {
  const client = clientOf(flags);
  const filter = await filterOf(client, flags, plugin, workspace);
  await tell(flags, client.watch({ ...filter, after: flags.after }));
}

async function tell(flags: ClientFlags, events: AsyncIterable<Event>): Promise<number> {
  let count = 0;
  for await (const event of events)
    show(flags, event, count++ > 0 ? ['', ...storyOf(event)] : storyOf(event));
  return count;
}

function exportEvents(file: Name, flags: SourceFlags & FilterFlags): Promise<void> {
  return withLedger(flags, async (client) => {
    const filter = await filterOf(client, flags);
    const chunks = flags.json ? jsonLines(client.events(filter)) : csvPages(client, filter);
    if (file === undefined) {
      for await (const chunk of chunks)
        process.stdout.write(chunk.replace(/(?:[^\r\n]|\r(?!\n))+/g, printable));
    } else {
      await saveFile(file, chunks);
      remark(`Exported to ${file}`);
    }
  });
}

async function* jsonLines(events: AsyncIterable<Event>): AsyncGenerator<string> {
  for await (const event of events) yield `${JSON.stringify(event)}\n`;
}

async function* csvPages(client: LedgerClient, filter: WatchEventsRequest): AsyncGenerator<string> {
  let cursor: string | undefined;
  do {
    const { csv, next_cursor } = await client.exportEvents({ ...filter, limit: 1000, cursor });
    yield cursor === undefined ? csv : csv.slice(csv.indexOf('\n') + 1);
    cursor = next_cursor;
  } while (cursor !== undefined);
}
