import { setTimeout } from 'node:timers/promises';
import type { Command } from 'commander';
import type { LedgerClient, Projection } from '#client';
import { clientOf } from './connection';
import { Failure } from './failure';
import { clientCommand, withExamples, type ClientFlags } from './options';
import { showTable } from './output';
import { withProgress, type Progress } from './progress';

const POLL_MS = 200;

export function addProjectionCommands(program: Command): void {
  const projections = withExamples(program.command('projections'), [
    'projections status',
  ]).description('inspect and rebuild what a replica derives from the ledger');

  clientCommand(
    projections,
    'status',
    'show how far each projection has come',
    'projections status',
  ).action((flags: ClientFlags) => showStatus(clientOf(flags), flags));

  clientCommand(
    projections,
    'rebuild [name]',
    'rebuild one projection, or each, while the old copy answers',
    'projections rebuild',
    'projections rebuild history --no-wait',
  )
    .option('--no-wait', 'only start it')
    .action(async (only: string | undefined, flags: ClientFlags & { wait: boolean }) => {
      const client = clientOf(flags);
      const { items } = await client.listProjections();
      for (const name of only === undefined ? items.map((item) => item.name) : [only]) {
        await client.rebuildProjection({ name });
        if (flags.wait) await withProgress((progress) => untilRebuilt(client, name, progress));
      }
      await showStatus(client, flags);
    });
}

async function untilRebuilt(client: LedgerClient, name: string, progress: Progress): Promise<void> {
  for (;;) {
    const { items } = await client.listProjections();
    const projection = items.find((item) => item.name === name);
    if (projection?.failure !== undefined)
      throw new Failure(`the rebuild of ${name} was given up: ${projection.failure}`);
    if (projection?.state !== 'rebuilding') return;
    progress.draw(`Rebuilding ${name}`, projection.rebuilt_sequence ?? 0, projection.sequence);
    await setTimeout(POLL_MS);
  }
}

async function showStatus(client: LedgerClient, flags: ClientFlags): Promise<void> {
  await showTable(flags, (await client.listProjections()).items, {
    name: (row) => row.name,
    version: (row) => row.version,
    sequence: (row) => row.sequence,
    state: stateOf,
  });
}

function stateOf({ state, rebuilt_sequence, sequence, failure }: Projection): string {
  if (failure !== undefined) return `${state}; the last rebuild was given up: ${failure}`;
  return rebuilt_sequence === undefined ? state : `${state}, ${rebuilt_sequence} of ${sequence}`;
}
