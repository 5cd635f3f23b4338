import type { Command } from 'commander';
import { withServeSettings, type ServeSettings } from '../serve/settings';

export function addServeCommand(program: Command): void {
  withServeSettings(program.command('serve'))
    .description('run the service')
    .action(async (settings: ServeSettings) => {
      const { serve } = await import('../serve/serve.js');
      await serve(settings);
    });
}
