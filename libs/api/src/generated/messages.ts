// Generated from proto/ by `npm run generate`. Do not edit.

export interface Calls {
  createKey: { request: CreateKeyRequest; response: CreateKeyResponse };
  revokeKey: { request: RevokeKeyRequest; response: KeyChanged };
  listKeys: { request: ListKeysRequest; response: KeyPage };
  getCaller: { request: GetCallerRequest; response: GetCallerResponse };
  listProjections: { request: ListProjectionsRequest; response: ListProjectionsResponse };
  rebuildProjection: { request: RebuildProjectionRequest; response: RebuildProjectionResponse };
  getMetrics: { request: GetMetricsRequest; response: GetMetricsResponse };
  grant: { request: GrantRequest; response: ApprovalChanged };
  narrow: { request: NarrowRequest; response: ApprovalChanged };
  revoke: { request: RevokeRequest; response: ApprovalChanged };
  upgradeReview: { request: UpgradeReviewRequest; response: ApprovalChanged };
  getApproval: { request: GetApprovalRequest; response: GetApprovalResponse };
  listApprovals: { request: ListApprovalsRequest; response: ApprovalPage };
  listEvents: { request: ListEventsRequest; response: EventPage };
  watchEvents: { request: WatchEventsRequest; response: WatchEventsResponse };
  exportEvents: { request: ExportEventsRequest; response: ExportEventsResponse };
  explain: { request: ExplainRequest; response: Explanation };
  authorize: { request: AuthorizeRequest; response: Decision };
  authorizeBatch: { request: AuthorizeBatchRequest; response: AuthorizeBatchResponse };
  resolve: { request: ResolveRequest; response: ResolveResponse };
  publishRelease: { request: PublishReleaseRequest; response: ReleaseChanged };
  disableRelease: { request: DisableReleaseRequest; response: ReleaseChanged };
  listReleases: { request: ListReleasesRequest; response: ReleasePage };
  install: { request: InstallRequest; response: InstallationChanged };
  upgrade: { request: UpgradeRequest; response: UpgradeResponse };
  disable: { request: StopInstallationRequest; response: InstallationChanged };
  enable: { request: EnableRequest; response: InstallationChanged };
  tombstone: { request: StopInstallationRequest; response: InstallationChanged };
  getInstallation: { request: GetInstallationRequest; response: GetInstallationResponse };
  listInstallations: { request: ListInstallationsRequest; response: InstallationPage };
  readLog: { request: ReadLogRequest; response: ReadLogResponse };
  getCheckpoint: { request: GetCheckpointRequest; response: GetCheckpointResponse };
  getVerifierKey: { request: GetVerifierKeyRequest; response: GetVerifierKeyResponse };
  proveInclusion: { request: ProveInclusionRequest; response: Proof };
  proveConsistency: { request: ProveConsistencyRequest; response: Proof };
  createWorkspace: { request: CreateWorkspaceRequest; response: WorkspaceChanged };
  getWorkspace: { request: GetWorkspaceRequest; response: GetWorkspaceResponse };
  installInWorkspace: { request: InstallInWorkspaceRequest; response: InstallInWorkspaceResponse };
  listWorkspaceInstallations: {
    request: ListWorkspaceInstallationsRequest;
    response: InstallationPage;
  };
}

export interface CreateKeyRequest {
  /** The human who decided. With a person's key, always that person. */
  actor: string;
  /** Why, in words for an auditor. */
  reason: string;
  /** Names the command for ever. Send the same one again to retry safely. */
  audit_id: string;
  name: string;
  scopes: readonly (
    'authorize' | 'read' | 'audit' | 'restrict' | 'approve' | 'install' | 'admin'
  )[];
  /** Confines the key to this workspace. */
  workspace_id?: string;
  /** Makes the key this person's, confined to the workspaces that they own. */
  principal?: string;
  expires_at?: string;
}

export interface CreateKeyResponse {
  key: Key;
  /** Only its hash is stored, so a replay leaves it out. */
  token?: string;
  sequence: number;
  replayed: boolean;
}

export interface RevokeKeyRequest {
  /** The human who decided. With a person's key, always that person. */
  actor: string;
  /** Why, in words for an auditor. */
  reason: string;
  /** Names the command for ever. Send the same one again to retry safely. */
  audit_id: string;
  key_id: string;
}

export interface KeyChanged {
  key: Key;
  sequence: number;
  replayed: boolean;
}

export interface ListKeysRequest {
  /** The most items to give, from 1 to 1,000. */
  limit?: number;
  /** The next_cursor of the page before, asked with the same filters. */
  cursor?: string;
}

export interface KeyPage {
  items: readonly Key[];
  /** Absent on the last page. */
  next_cursor?: string;
}

export type GetCallerRequest = object;

/** The key that sent the call. */
export interface GetCallerResponse {
  /** "root" for the root token. */
  key_id: string;
  name: string;
  scopes: readonly (
    'authorize' | 'read' | 'audit' | 'restrict' | 'approve' | 'install' | 'admin'
  )[];
  workspace_id?: string;
  principal?: string;
}

/** Something that this replica derives from the ledger, and can derive again. */
export interface Projection {
  name: string;
  /** The version that is answering. */
  version: number;
  /** The last event in the copy that is answering. */
  sequence: number;
  /** It answers in each state: while verifying, it is being compared with the store after a start. */
  state: 'live' | 'verifying' | 'rebuilding';
  /** How far the rebuild or the comparison has come. */
  rebuilt_sequence?: number;
  /** Why the last rebuild was given up. */
  failure?: string;
}

export type ListProjectionsRequest = object;

export interface ListProjectionsResponse {
  items: readonly Projection[];
}

export interface RebuildProjectionRequest {
  name: string;
  /** Who asked. A rebuild stores no event, so none of these three is needed. */
  actor?: string;
  /** Why, in words for an auditor. */
  reason?: string;
  audit_id?: string;
}

export interface RebuildProjectionResponse {
  projection: Projection;
}

export type GetMetricsRequest = object;

export interface GetMetricsResponse {
  /** In Prometheus's text format. */
  metrics: string;
}

/** A plugin as it is installed. */
export interface Installation {
  /** Random, and minted by the ledger. A reinstall gets a new one. */
  installation_id: string;
  plugin_id: string;
  version: string;
  /** Hex SHA-256 of what the manifest declares. An approval is bound to it. */
  manifest_digest: string;
  declared_capability_ids: readonly string[];
  /** What else the manifest asks for. The ledger never approves these. */
  fenced_declarations: readonly string[];
  status: 'enabled' | 'disabled' | 'uninstalled';
  /** Counts changes to the installation itself, not to its approvals. */
  revision: number;
  installed_at: string;
  updated_at: string;
  /** Null in JSON until it is uninstalled. */
  uninstalled_at: string | null;
  /** Set if the installation is one workspace's own. */
  workspace_id?: string;
  /** The range that a workspace's own installation was chosen by. */
  version_constraint?: string;
}

/** What a human approved for one installation in one workspace. */
export interface Approval {
  installation_id: string;
  workspace_id: string;
  plugin_id: string;
  revision: number;
  /** The manifest that was approved. */
  manifest_digest: string;
  capability_ids: readonly string[];
  state: 'active' | 'revoked' | 'tombstoned';
  /** The approval is active, but another manifest is installed. It denies until it is reviewed. */
  requires_review: boolean;
  /** Set while the approval requires review. */
  review?: Review;
  /** What a decision would allow now. */
  effective_capability_ids: readonly string[];
  /** Who changed it last. */
  actor: string;
  created_at: string;
  updated_at: string;
  /** Null in JSON if it never expires. */
  expires_at: string | null;
}

/** How the installed manifest differs from what was approved. */
export interface Review {
  /** Declared now, not approved. */
  added: readonly string[];
  /** Approved, no longer declared. */
  removed: readonly string[];
  /** Approved, and still declared. */
  carried_over: readonly string[];
}

/** A published version of a plugin. */
export interface Release {
  plugin_id: string;
  version: string;
  manifest_digest: string;
  declared_capability_ids: readonly string[];
  fenced_declarations: readonly string[];
  /** The capabilities that each operation needs. */
  operations: Record<string, readonly string[]>;
  status: 'published' | 'disabled';
  published_at: string;
  /** Null in JSON until it is disabled. */
  disabled_at: string | null;
}

/** An API key. Its token is shown once, when it is made. */
export interface Key {
  key_id: string;
  name: string;
  scopes: readonly (
    'authorize' | 'read' | 'audit' | 'restrict' | 'approve' | 'install' | 'admin'
  )[];
  /** Confines the key to this workspace. */
  workspace_id?: string;
  /** Makes the key this person's, confined to the workspaces that they own. */
  principal?: string;
  /** Null in JSON if it never expires. */
  expires_at: string | null;
  /** The id of the key that minted this one, or "root". */
  created_by: string;
  created_at: string;
  /** Null in JSON until it is revoked. */
  revoked_at: string | null;
}

/** One change to the ledger. The fields after observed_at depend on the type. */
export interface Event {
  /** The event's place in the whole ledger: 1, 2, 3 with no gaps. */
  sequence: number;
  type:
    | 'install'
    | 'upgrade'
    | 'disable'
    | 'enable'
    | 'tombstone'
    | 'grant'
    | 'narrow'
    | 'revoke'
    | 'upgrade_review'
    | 'create_workspace'
    | 'publish_release'
    | 'disable_release'
    | 'create_key'
    | 'revoke_key'
    | 'accept_restore';
  audit_id: string;
  actor: string;
  reason: string;
  credential: Credential;
  observed_at: string;
  installation_id?: string;
  plugin_id?: string;
  workspace_id?: string;
  before_revision?: number;
  after_revision?: number;
  /** Empty for a first grant. */
  before_digest?: string;
  after_digest?: string;
  /** The approval's list after the change; a revoke leaves it as it was. */
  capability_ids?: readonly string[];
  /** Null in JSON if the approval or key never expires. */
  expires_at?: string | null;
  /** What an approval gained, or what a manifest newly declares. */
  added_capability_ids?: readonly string[];
  /** What an approval lost, or what a manifest no longer declares. */
  removed_capability_ids?: readonly string[];
  version?: string;
  manifest_digest?: string;
  /** What the installation or release declares. */
  declared_capability_ids?: readonly string[];
  /** What else the installation or release asks for. */
  fenced_declarations?: readonly string[];
  status?: 'enabled' | 'disabled' | 'uninstalled';
  /** The installation's revision after the change. */
  revision?: number;
  version_constraint?: string;
  /** The key that was made or revoked, as the event left it. */
  key?: Key;
  /** The origin that checkpoints carry after an accepted restore. */
  origin?: string;
}

/** The key that sent a command. */
export interface Credential {
  id: string;
  name: string;
}

export interface GrantRequest {
  /** The human who decided. With a person's key, always that person. */
  actor: string;
  /** Why, in words for an auditor. */
  reason: string;
  /** Names the command for ever. Send the same one again to retry safely. */
  audit_id: string;
  installation_id: string;
  workspace_id: string;
  /** The approval's revision, or 0 the first time. */
  expected_revision: number;
  /** The digest of the manifest that the human saw. It must be the installed one. */
  manifest_digest: string;
  capability_ids: readonly string[];
  /** When the approval stops allowing. Without it, never. */
  expires_at?: string;
}

export interface NarrowRequest {
  /** The human who decided. With a person's key, always that person. */
  actor: string;
  /** Why, in words for an auditor. */
  reason: string;
  /** Names the command for ever. Send the same one again to retry safely. */
  audit_id: string;
  installation_id: string;
  workspace_id: string;
  /** The approval's revision. */
  expected_revision: number;
  /** What to keep: a strict subset of what is approved. */
  capability_ids: readonly string[];
}

export interface RevokeRequest {
  /** The human who decided. With a person's key, always that person. */
  actor: string;
  /** Why, in words for an auditor. */
  reason: string;
  /** Names the command for ever. Send the same one again to retry safely. */
  audit_id: string;
  installation_id: string;
  workspace_id: string;
  /** The approval's revision. Leave it out so that an emergency stop cannot lose a race. */
  expected_revision?: number;
}

export interface UpgradeReviewRequest {
  /** The human who decided. With a person's key, always that person. */
  actor: string;
  /** Why, in words for an auditor. */
  reason: string;
  /** Names the command for ever. Send the same one again to retry safely. */
  audit_id: string;
  installation_id: string;
  workspace_id: string;
  /** The approval's revision. */
  expected_revision: number;
  /** The digest of the manifest that the human reviewed. It must be the installed one. */
  manifest_digest: string;
  capability_ids: readonly string[];
}

export interface ApprovalChanged {
  approval: Approval;
  sequence: number;
  /** The audit id was seen before: this is the first answer again, and nothing was stored. */
  replayed: boolean;
}

export interface GetApprovalRequest {
  installation_id: string;
  workspace_id: string;
}

export interface GetApprovalResponse {
  approval: Approval;
}

export interface ListApprovalsRequest {
  /** The most items to give, from 1 to 1,000. */
  limit?: number;
  /** The next_cursor of the page before, asked with the same filters. */
  cursor?: string;
  installation_id?: string;
  plugin_id?: string;
  workspace_id?: string;
  /** Approvals that list this capability. Their effective_capability_ids say whether it is allowed. */
  capability_id?: string;
  state?: 'active' | 'revoked' | 'tombstoned';
  requires_review?: boolean;
  /** List them as they were just after this event. Needs the audit scope. */
  at_sequence?: number;
  /** List them as they were at this time. Needs the audit scope. */
  at_time?: string;
}

export interface ApprovalPage {
  items: readonly Approval[];
  /** Absent on the last page. */
  next_cursor?: string;
}

export interface ListEventsRequest {
  /** The most items to give, from 1 to 1,000. */
  limit?: number;
  /** The next_cursor of the page before, asked with the same filters. */
  cursor?: string;
  installation_id?: string;
  plugin_id?: string;
  workspace_id?: string;
  capability_id?: string;
  actor?: string;
  type?: string;
  audit_id?: string;
  /** Events observed at or after this time. */
  since?: string;
  /** Events observed at or before this time. */
  until?: string;
}

export interface EventPage {
  items: readonly Event[];
  /** Absent on the last page. */
  next_cursor?: string;
}

export interface WatchEventsRequest {
  /** Start after this sequence; 0 by default. */
  after?: number;
  installation_id?: string;
  plugin_id?: string;
  workspace_id?: string;
  capability_id?: string;
  actor?: string;
  type?: string;
  audit_id?: string;
  /** Events observed at or after this time. */
  since?: string;
  /** Events observed at or before this time. */
  until?: string;
}

/** An event or, without one, a heartbeat. */
export interface WatchEventsResponse {
  event?: Event;
  /** Everything up to here has been sent. Resume after it. */
  sequence: number;
}

export interface ExportEventsRequest {
  /** The most items to give, from 1 to 1,000. */
  limit?: number;
  /** The next_cursor of the page before, asked with the same filters. */
  cursor?: string;
  installation_id?: string;
  plugin_id?: string;
  workspace_id?: string;
  capability_id?: string;
  actor?: string;
  type?: string;
  audit_id?: string;
  /** Events observed at or after this time. */
  since?: string;
  /** Events observed at or before this time. */
  until?: string;
  format?: 'csv';
}

export interface ExportEventsResponse {
  /** A header row and one row for each event. */
  csv: string;
  /** Absent on the last page. */
  next_cursor?: string;
}

export interface ExplainRequest {
  installation_id: string;
  workspace_id: string;
  capability_id: string;
  /** Without it, the revision gate is skipped. */
  revision?: number;
  request_digest?: string;
  method_digest?: string;
  /** Answer as of just after this event. */
  at_sequence?: number;
  /** Answer as of this time. */
  at_time?: string;
}

/** Why a request is, or was, allowed or denied. It has no receipt and confers nothing. */
export interface Explanation {
  allowed: boolean;
  /** As in a decision. */
  reason: string;
  /** The ledger's length at the moment explained. */
  sequence: number;
  /** In the order that they apply. The first to fail gives the reason. */
  gates: readonly GateVerdict[];
  /** The events behind the verdicts, oldest first. */
  events: readonly Event[];
  /** The sequence of the grant or review that last conferred the capability. */
  conferred_by?: number;
  /** The approval at that moment. */
  approval?: Approval;
}

export interface GateVerdict {
  /** What must hold. */
  gate: string;
  verdict: 'passed' | 'failed' | 'skipped';
  /** The reason that this gate denies with. */
  denies_with: string;
}

/** May this installation use this capability in this workspace? A malformed request is denied. */
export interface AuthorizeRequest {
  installation_id: string;
  workspace_id: string;
  capability_id: string;
  /** The revision of the approval that the host is acting on. */
  revision: number;
  /** Any text that identifies the plugin's request. Only its hash is shown. */
  request_digest: string;
  /** Any text that identifies the method called. Only its hash is shown. */
  method_digest: string;
}

/** The answer to one request. Making it writes nothing. */
export interface Decision {
  allowed: boolean;
  /** Empty when allowed. */
  reason:
    | ''
    | 'malformed_request'
    | 'human_reserved'
    | 'unsupported_capability'
    | 'ledger_unavailable'
    | 'missing_capability_approval'
    | 'installation_tombstoned'
    | 'capability_revoked'
    | 'installation_disabled'
    | 'release_disabled'
    | 'capability_expired'
    | 'stale_capability_revision'
    | 'unavailable_capability'
    | 'undeclared_capability';
  audit_id: string;
  receipt: Receipt;
  /** The ledger's length as the decision read it. Absent if it was denied before reading. */
  sequence?: number;
  /** Set with stale_capability_revision. */
  current_revision?: number;
}

/** A bounded record of a decision, for the host to keep. It confers nothing. */
export interface Receipt {
  installation_id: string;
  workspace_id: string;
  revision: number;
  capability_id: string;
  request_digest: string;
  method_digest: string;
  audit_id: string;
  result: 'allowed' | 'denied';
  observed_at: string;
}

export interface AuthorizeBatchRequest {
  /** At most 1,000. */
  requests: readonly AuthorizeRequest[];
}

export interface AuthorizeBatchResponse {
  /** In request order, all from one state of the ledger. */
  decisions: readonly Decision[];
}

export interface ResolveRequest {
  workspace_id: string;
  plugin_id: string;
  /** The exact version that the router means to call. */
  version: string;
  /** A name in the release's operations. */
  operation: string;
}

export interface ResolveResponse {
  installation: Installation;
  release: Release;
  approval: Approval;
}

export interface PublishReleaseRequest {
  /** The human who decided. With a person's key, always that person. */
  actor: string;
  /** Why, in words for an auditor. */
  reason: string;
  /** Names the command for ever. Send the same one again to retry safely. */
  audit_id: string;
  /** The plugin's manifest as YAML or JSON text; over HTTP also a JSON object. */
  manifest: string | object;
  /** The declared capabilities that each operation needs. */
  operations?: Record<string, readonly string[]>;
}

export interface DisableReleaseRequest {
  /** The human who decided. With a person's key, always that person. */
  actor: string;
  /** Why, in words for an auditor. */
  reason: string;
  /** Names the command for ever. Send the same one again to retry safely. */
  audit_id: string;
  plugin_id: string;
  version: string;
}

export interface ReleaseChanged {
  release: Release;
  sequence: number;
  replayed: boolean;
}

export interface ListReleasesRequest {
  /** The most items to give, from 1 to 1,000. */
  limit?: number;
  /** The next_cursor of the page before, asked with the same filters. */
  cursor?: string;
  plugin_id?: string;
}

export interface ReleasePage {
  items: readonly Release[];
  /** Absent on the last page. */
  next_cursor?: string;
}

export interface InstallRequest {
  /** The human who decided. With a person's key, always that person. */
  actor: string;
  /** Why, in words for an auditor. */
  reason: string;
  /** Names the command for ever. Send the same one again to retry safely. */
  audit_id: string;
  /** The plugin's manifest as YAML or JSON text; over HTTP also a JSON object. */
  manifest: string | object;
}

export interface UpgradeRequest {
  /** The human who decided. With a person's key, always that person. */
  actor: string;
  /** Why, in words for an auditor. */
  reason: string;
  /** Names the command for ever. Send the same one again to retry safely. */
  audit_id: string;
  installation_id: string;
  /** The installation's revision. */
  expected_revision: number;
  /** The plugin's manifest as YAML or JSON text; over HTTP also a JSON object. */
  manifest: string | object;
  /** Report the changes and store nothing. */
  dry_run?: boolean;
}

export interface StopInstallationRequest {
  /** The human who decided. With a person's key, always that person. */
  actor: string;
  /** Why, in words for an auditor. */
  reason: string;
  /** Names the command for ever. Send the same one again to retry safely. */
  audit_id: string;
  installation_id: string;
  /** The installation's revision. Leave it out so that an emergency stop cannot lose a race. */
  expected_revision?: number;
}

export interface EnableRequest {
  /** The human who decided. With a person's key, always that person. */
  actor: string;
  /** Why, in words for an auditor. */
  reason: string;
  /** Names the command for ever. Send the same one again to retry safely. */
  audit_id: string;
  installation_id: string;
  /** The installation's revision. */
  expected_revision: number;
}

export interface InstallationChanged {
  installation: Installation;
  sequence: number;
  /** The audit id was seen before: this is the first answer again, and nothing was stored. */
  replayed: boolean;
}

export interface UpgradeResponse {
  /** After a dry run, the installation as it still is. */
  installation: Installation;
  sequence: number;
  replayed: boolean;
  changes: UpgradeChanges;
}

/** How the new manifest differs from the one that it replaces. */
export interface UpgradeChanges {
  added: readonly string[];
  removed: readonly string[];
  fenced_added: readonly string[];
  fenced_removed: readonly string[];
  /** How many active approvals deny until a human reviews them. */
  approvals_to_review: number;
}

export interface GetInstallationRequest {
  installation_id: string;
}

export interface GetInstallationResponse {
  installation: Installation;
}

export interface ListInstallationsRequest {
  /** The most items to give, from 1 to 1,000. */
  limit?: number;
  /** The next_cursor of the page before, asked with the same filters. */
  cursor?: string;
  plugin_id?: string;
  /** The workspace's own installations, and those with an approval in it. */
  workspace_id?: string;
  status?: 'enabled' | 'disabled' | 'uninstalled';
}

export interface InstallationPage {
  items: readonly Installation[];
  /** Absent on the last page. */
  next_cursor?: string;
}

export interface ReadLogRequest {
  /** Start after this sequence; 0 by default. */
  after?: number;
  /** The last sequence to send; the head by default. */
  until?: number;
}

export interface ReadLogResponse {
  /** One or more whole JSON lines, exactly as stored, each ending in a newline. */
  lines: string;
}

export type GetCheckpointRequest = object;

export interface GetCheckpointResponse {
  /** A C2SP signed note. */
  checkpoint: string;
}

export type GetVerifierKeyRequest = object;

export interface GetVerifierKeyResponse {
  /** name+id+key, as C2SP writes it. */
  verifier_key: string;
}

export interface ProveInclusionRequest {
  /** The event to prove. */
  sequence: number;
  /** The size of the tree; the head by default. */
  size?: number;
}

export interface ProveConsistencyRequest {
  /** The size of the older tree. */
  from: number;
  /** The size of the newer tree; the head by default. */
  to?: number;
}

export interface Proof {
  /** In base64, from the leaf upward. */
  hashes: readonly string[];
}

/** A registered workspace. One need not be registered to have approvals. */
export interface Workspace {
  workspace_id: string;
  /** The actor who registered it, for good. */
  owner_id: string;
  created_at: string;
}

export interface CreateWorkspaceRequest {
  /** The human who decided. With a person's key, always that person. */
  actor: string;
  /** Why, in words for an auditor. */
  reason: string;
  /** Names the command for ever. Send the same one again to retry safely. */
  audit_id: string;
  workspace_id: string;
}

export interface WorkspaceChanged {
  workspace: Workspace;
  sequence: number;
  replayed: boolean;
}

export interface GetWorkspaceRequest {
  workspace_id: string;
}

export interface GetWorkspaceResponse {
  workspace: Workspace;
}

export interface InstallInWorkspaceRequest {
  /** The human who decided. With a person's key, always that person. */
  actor: string;
  /** Why, in words for an auditor. */
  reason: string;
  /** Names the command for ever. Send the same one again to retry safely. */
  audit_id: string;
  workspace_id: string;
  plugin_id: string;
  /** An npm version range. The highest published version in it is pinned. */
  version_constraint: string;
  /** The declared capabilities that the workspace accepts. */
  capability_ids: readonly string[];
}

export interface InstallInWorkspaceResponse {
  installation: Installation;
  approval: Approval;
  sequence: number;
  replayed: boolean;
}

export interface ListWorkspaceInstallationsRequest {
  /** The most items to give, from 1 to 1,000. */
  limit?: number;
  /** The next_cursor of the page before, asked with the same filters. */
  cursor?: string;
  workspace_id: string;
}
