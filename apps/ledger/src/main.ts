#!/usr/bin/env node
import { Command } from 'commander';
import { addApprovalCommands } from './cli/approval-commands';
import { addBackupCommands } from './cli/backup-commands';
import { addCatalogCommands } from './cli/catalog-commands';
import { addDecisionCommands } from './cli/decision-commands';
import { reportFailure, reportUsageFault } from './cli/failure';
import { addHistoryCommands } from './cli/history-commands';
import { addInstallationCommands } from './cli/installation-commands';
import { addKeyCommands } from './cli/key-commands';
import { addMcpCommand } from './cli/mcp-command';
import { addOfflineCommands } from './cli/offline-commands';
import { withExamples } from './cli/options';
import { addProjectionCommands } from './cli/projection-commands';
import { addReviewCommand } from './cli/review-command';
import { addServeCommand } from './cli/serve-command';
import { VERSION } from './package-files';

// Compose files and shells leave a variable empty where they mean it unset.
for (const [name, value] of Object.entries(process.env)) {
  if (name.startsWith('LEDGER_') && value === '') Reflect.deleteProperty(process.env, name);
}

const program = new Command('approval-ledger')
  .description('Records what humans approved, and answers: may this plugin do this here?')
  .version(VERSION)
  .enablePositionalOptions()
  .exitOverride()
  .configureHelp({ subcommandTerm: (command) => command.name() })
  .configureOutput({ outputError: reportUsageFault })
  .showHelpAfterError('Add --help for the usage and examples.');
withExamples(program, [
  'install task-sync-1.0.0.yaml',
  'grant task-sync team-a read:tasks',
  'check task-sync team-a read:tasks',
]);

const GROUPS = {
  'Run:': [addServeCommand, addMcpCommand],
  'Plugins:': [addInstallationCommands],
  'Approvals:': [addApprovalCommands, addReviewCommand],
  'Decisions:': [addDecisionCommands],
  'Audit:': [addHistoryCommands],
  'Proof and backup:': [addBackupCommands, addOfflineCommands],
  'Administration:': [addKeyCommands, addCatalogCommands, addProjectionCommands],
};
for (const [heading, adders] of Object.entries(GROUPS)) {
  program.commandsGroup(heading);
  for (const add of adders) add(program);
}

program.parseAsync().catch(reportFailure);
