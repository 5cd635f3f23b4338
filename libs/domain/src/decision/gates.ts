import type { DenyReason } from '#api';
import { lists } from '../capabilities';
import type { Standing } from '../state/records';

/** What is asked of an approval. A gate that needs a part which is absent is skipped. */
export interface Ask {
  readonly capability_id?: string;
  readonly revision?: number;
}

export interface Gate {
  readonly gate: string;
  readonly denies_with: DenyReason;
}

interface ApprovalGate extends Gate {
  /** Nothing if the gate does not apply. */
  readonly passes: (standing: Standing, ask: Ask) => boolean | undefined;
}

/** The gates before an approval is found. Each is reached only through the one before. */
export const ENTRY_GATES: readonly Gate[] = [
  { gate: 'the request is well formed', denies_with: 'malformed_request' },
  { gate: 'the capability is not reserved for humans', denies_with: 'human_reserved' },
  { gate: 'the capability is an exact one', denies_with: 'unsupported_capability' },
  { gate: 'the ledger is current', denies_with: 'ledger_unavailable' },
  {
    gate: 'the workspace has an approval for the installation',
    denies_with: 'missing_capability_approval',
  },
];

export const APPROVAL_GATES: readonly ApprovalGate[] = [
  {
    gate: 'the plugin is still installed',
    denies_with: 'installation_tombstoned',
    passes: ({ installation }) => installation.status !== 'uninstalled',
  },
  {
    gate: 'the approval is not revoked',
    denies_with: 'capability_revoked',
    passes: ({ approval }) => !approval.revoked,
  },
  {
    gate: 'the installation is not disabled',
    denies_with: 'installation_disabled',
    passes: ({ installation }) => installation.status !== 'disabled',
  },
  {
    gate: 'no disabled release is pinned',
    denies_with: 'release_disabled',
    passes: ({ releaseDisabled }) => !releaseDisabled,
  },
  {
    gate: 'the approval has not expired',
    denies_with: 'capability_expired',
    passes: ({ approval, now }) => approval.expires_at === null || now < approval.expires_at,
  },
  {
    gate: "the revision is the approval's",
    denies_with: 'stale_capability_revision',
    passes: ({ approval }, { revision }) =>
      revision === undefined ? undefined : revision === approval.revision,
  },
  {
    gate: 'the approved manifest is the installed one',
    denies_with: 'unavailable_capability',
    passes: ({ approval, installation }) =>
      approval.manifest_digest === installation.manifest_digest,
  },
  {
    gate: 'the manifest declares the capability',
    denies_with: 'unavailable_capability',
    passes: ({ installation }, { capability_id }) =>
      capability_id === undefined
        ? undefined
        : lists(installation.declared_capability_ids, capability_id),
  },
  {
    gate: 'the approval lists the capability',
    denies_with: 'undeclared_capability',
    passes: ({ approval }, { capability_id }) =>
      capability_id === undefined ? undefined : lists(approval.capability_ids, capability_id),
  },
];

/** Why the approval denies what is asked, or nothing if it allows. */
export function denialOf(standing: Standing, ask: Ask): DenyReason | undefined {
  return APPROVAL_GATES.find((gate) => gate.passes(standing, ask) === false)?.denies_with;
}
