import { isInstallationEvent, type LedgerState, type Numbered, type Time } from '#domain';
import { capabilitiesOf, subjectsOf, TERMS, type Search, type Term } from './terms';

export interface EventFilter {
  readonly installation_id?: string;
  readonly plugin_id?: string;
  readonly capability_id?: string;
  readonly actor?: string;
  readonly type?: string;
  readonly audit_id?: string;
  readonly since?: Time;
  readonly until?: Time;
  /** Only events in the history of one of these. */
  readonly workspaces?: ReadonlySet<string>;
}

const INDEXED = [
  'installation_id',
  'plugin_id',
  'capability_id',
  'actor',
  'type',
  'audit_id',
] as const;

/** Past this, merging a clause's terms costs more than it saves. */
const MAX_CLAUSE_TERMS = 256;

/** Whether the event is wanted. `searchFor` only narrows down where to look. */
export function matches(numbered: Numbered, filter: EventFilter, state: LedgerState): boolean {
  const { event } = numbered;
  const { installation_id, plugin_id } = subjectsOf(event);
  return (
    (filter.installation_id ?? installation_id) === installation_id &&
    (filter.plugin_id ?? plugin_id) === plugin_id &&
    (filter.actor ?? event.actor) === event.actor &&
    (filter.type ?? event.type) === event.type &&
    (filter.audit_id ?? event.audit_id) === event.audit_id &&
    (filter.since ?? event.observed_at) <= event.observed_at &&
    (filter.until ?? event.observed_at) >= event.observed_at &&
    (filter.capability_id === undefined || capabilitiesOf(event).includes(filter.capability_id)) &&
    (filter.workspaces === undefined || isInHistoryOf(filter.workspaces, numbered, state))
  );
}

export function searchFor(filter: EventFilter, state: LedgerState): Search {
  const clauses = INDEXED.flatMap((field) => {
    const value = filter[field];
    return value === undefined ? [] : [[TERMS[field](value)]];
  });
  const { workspaces } = filter;
  if (workspaces && workspaces.size <= MAX_CLAUSE_TERMS)
    clauses.push(workspaceTerms([...workspaces], state));
  return clauses;
}

/** A host-wide installation's events belong to each workspace that had an approval by then. */
function isInHistoryOf(
  workspaces: ReadonlySet<string>,
  { sequence, event }: Numbered,
  state: LedgerState,
): boolean {
  const { workspace_id } = subjectsOf(event);
  if (workspace_id !== undefined) return workspaces.has(workspace_id);
  if (!isInstallationEvent(event)) return false;
  return [...workspaces].some(
    (id) => (state.approvalOf(event.installation_id, id)?.first_sequence ?? Infinity) < sequence,
  );
}

function workspaceTerms(workspaces: string[], state: LedgerState): Term[] {
  const approvals = workspaces.flatMap((id) =>
    state.approvals.byWorkspace.of(id).slice(0, MAX_CLAUSE_TERMS),
  );
  const lifecycles =
    approvals.length < MAX_CLAUSE_TERMS
      ? approvals.map((row) => TERMS.lifecycle(row.installation.current.installation_id))
      : [TERMS.anyLifecycle];
  return [...workspaces.map(TERMS.workspace_id), ...new Set(lifecycles)];
}
