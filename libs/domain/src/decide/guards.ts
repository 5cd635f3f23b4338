import { LedgerError } from '../errors';
import type { InstallationFacts } from '../events';
import type { Time } from '../time';

export function requireLive(installation: Pick<InstallationFacts, 'status'>): void {
  if (installation.status === 'uninstalled') {
    throw new LedgerError(
      'installation_tombstoned',
      'the plugin was uninstalled; a reinstall has a new installation_id',
    );
  }
}

export function requireRevision(expected: number | undefined, current_revision: number): void {
  if (expected !== undefined && expected !== current_revision) {
    throw new LedgerError(
      'revision_conflict',
      `expected_revision is ${expected}, but the current revision is ${current_revision}`,
      { current_revision },
    );
  }
}

export function requireFuture(expires_at: Time | null, now: Time): void {
  if (expires_at !== null && expires_at <= now) {
    throw new LedgerError('invalid_request', `expires_at must be later than now, ${now}`);
  }
}

export function requireState(holds: boolean, otherwise: string): void {
  if (!holds) throw new LedgerError('invalid_state', otherwise);
}
