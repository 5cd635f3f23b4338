import { BrokenLedgerError } from '../errors';
import type { InstallationFacts, Numbered } from '../events';
import { slotStream } from '../streams';
import { Groups } from './groups';
import { installationRecordOf, type InstallationRow } from './records';

export class Installations {
  readonly all: InstallationRow[] = [];
  readonly byId = new Map<string, InstallationRow>();
  readonly byPlugin = new Groups<InstallationRow>();
  /** Workspaces' own installations. */
  readonly byWorkspace = new Groups<InstallationRow>();
  private readonly latestBySlot = new Map<string, InstallationRow>();

  /** The plugin's one installation, host-wide or a workspace's own, that is not uninstalled. */
  currentOf(pluginId: string, workspaceId: string | undefined): InstallationRow | undefined {
    const latest = this.latestBySlot.get(slotStream(pluginId, workspaceId));
    return latest?.current.status === 'uninstalled' ? undefined : latest;
  }

  /** The installation that a stored event names. */
  named(installationId: string): InstallationRow {
    const row = this.byId.get(installationId);
    if (!row) throw new BrokenLedgerError('it names an installation that was never installed');
    return row;
  }

  evolve(numbered: Numbered<InstallationFacts>): void {
    const { sequence, event } = numbered;
    const current = installationRecordOf(numbered);
    if (event.type !== 'install') {
      this.named(event.installation_id).current = current;
      return;
    }
    const row = { first_sequence: sequence, current, approvals: new Map() };
    this.all.push(row);
    this.byId.set(event.installation_id, row);
    this.byPlugin.add(event.plugin_id, row);
    if (event.workspace_id !== undefined) this.byWorkspace.add(event.workspace_id, row);
    this.latestBySlot.set(event.stream, row);
  }
}
