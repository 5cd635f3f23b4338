#!/usr/bin/env node
import { Command } from 'commander';
import { addServeCommand } from './cli/serve-command';
import { VERSION } from './package-files';

// Compose files and shells leave a variable empty where they mean it unset.
for (const [name, value] of Object.entries(process.env)) {
  if (name.startsWith('LEDGER_') && value === '') Reflect.deleteProperty(process.env, name);
}

const program = new Command('approval-ledger').version(VERSION);
addServeCommand(program);
program.parseAsync().catch((error: unknown) => {
  process.stderr.write(`approval-ledger: ${(error as Error).message}\n`);
  process.exitCode = 2;
});
