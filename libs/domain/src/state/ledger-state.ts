import { BrokenLedgerError } from '../errors';
import type { LedgerEvent } from '../events';
import { installationStream } from '../streams';
import type { Time } from '../time';
import { Approvals } from './approvals';
import { Catalog, type CatalogReader } from './catalog';
import { Groups } from './groups';
import { Installations } from './installations';
import { Keys } from './keys';
import type { ApprovalRow, InstallationRecord, Standing, WorkspaceRow } from './records';

export interface StreamHead {
  readonly version: number;
  readonly sequence: number;
  /** The stream's next event may not be earlier than this. */
  readonly observed_at: Time;
}

const EMPTY_STREAM: StreamHead = { version: 0, sequence: 0, observed_at: '' };

/** The present, folded from every event in order. It grows with its subjects, not their history. */
export class LedgerState {
  sequence = 0;
  readonly installations = new Installations();
  readonly approvals = new Approvals();
  private readonly releases = new Catalog();
  readonly catalog: CatalogReader = this.releases;
  readonly keys = new Keys();
  readonly workspaces = new Map<string, WorkspaceRow>();
  readonly workspacesByOwner = new Groups<string>();
  readonly retiredOrigins = new Set<string>();
  private readonly heads = new Map<string, StreamHead>();

  headOf(stream: string): StreamHead {
    return this.heads.get(stream) ?? EMPTY_STREAM;
  }

  approvalOf(installationId: string, workspaceId: string): ApprovalRow | undefined {
    return this.installations.byId.get(installationId)?.approvals.get(workspaceId);
  }

  standingOf(row: ApprovalRow, now: Time): Standing {
    const installation = row.installation.current;
    const releaseDisabled = this.releaseDisabledAt(installation) !== undefined;
    return { installation, approval: row, releaseDisabled, now };
  }

  /** The sequence that disabled the release which the installation is pinned to, if any did. */
  releaseDisabledAt({ workspace_id, plugin_id, version }: InstallationRecord): number | undefined {
    if (workspace_id === undefined) return undefined;
    return this.catalog.find(plugin_id, version)?.disabled?.sequence;
  }

  /** Throws `BrokenLedgerError` unless the event is the next of its stream. */
  requireNext(event: LedgerEvent): void {
    const expected = this.headOf(event.stream).version + 1;
    if (event.stream_version !== expected) {
      throw new BrokenLedgerError(
        `it is version ${event.stream_version} of stream ${event.stream}, where ${expected} is ` +
          'due: an event is missing, repeated or out of order',
      );
    }
  }

  /** Takes the ledger's next event. Throws `BrokenLedgerError` if it cannot be the next. */
  evolve(event: LedgerEvent): void {
    this.requireNext(event);
    const { observed_at } = event;
    const sequence = this.sequence + 1;
    switch (event.type) {
      case 'grant':
      case 'narrow':
      case 'revoke':
      case 'upgrade_review':
        this.approvals.evolve({ sequence, event }, this.installations.named(event.installation_id));
        break;
      case 'install':
        this.installations.evolve({ sequence, event });
        this.heads.set(installationStream(event.installation_id), {
          version: 0,
          sequence,
          observed_at,
        });
        break;
      case 'upgrade':
      case 'disable':
      case 'enable':
      case 'tombstone':
        this.installations.evolve({ sequence, event });
        break;
      case 'create_workspace': {
        const { workspace_id, actor } = event;
        this.workspaces.set(workspace_id, {
          workspace_id,
          owner_id: actor,
          created_at: observed_at,
        });
        this.workspacesByOwner.add(actor, workspace_id);
        break;
      }
      case 'publish_release':
      case 'disable_release':
        this.releases.evolve({ sequence, event });
        break;
      case 'create_key':
      case 'revoke_key':
        this.keys.evolve({ sequence, event });
        break;
      case 'accept_restore':
        for (const origin of event.retired_origins) this.retiredOrigins.add(origin);
        break;
    }
    this.heads.set(event.stream, { version: event.stream_version, sequence, observed_at });
    this.sequence = sequence;
  }
}
