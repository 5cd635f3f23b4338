import type { Command } from 'commander';
import { withServeSettings, type ServeSettings } from '../serve/settings';
import { withExamples } from './options';

export function addServeCommand(program: Command): void {
  const examples = ['serve', 'serve --data-dir /var/lib/approval-ledger --log-level debug'];
  withExamples(withServeSettings(program.command('serve')), examples)
    .description('run the service')
    .action(async (settings: ServeSettings) => {
      const { serve } = await import('../serve/serve.js');
      await serve(settings);
    });
}
