// By name, since what `export *` compiles to is slow on every use.
export { firstWhere } from './binary-search';
export { isCapabilityId, requireApprovable, lists } from './capabilities';
export {
  decideGrant,
  decideNarrow,
  decideRevoke,
  decideUpgradeReview,
  approvalNotFound,
  pairOf,
  type Pair,
} from './decide/approvals';
export { checkEvent } from './decide/check-event';
export {
  decideInstall,
  decideUpgrade,
  decideDisable,
  decideEnable,
  decideTombstone,
} from './decide/installations';
export { requireWithin, decideCreateKey, decideRevokeKey } from './decide/keys';
export { isVersionRange, decidePublish, decideDisableRelease } from './decide/releases';
export {
  decideCreateWorkspace,
  decideWorkspaceInstall,
  workspaceNotFound,
  workspaceTaken,
} from './decide/workspaces';
export { judge, authorize, verdictsOf, type LedgerView } from './decision/authorize';
export { ENTRY_GATES, APPROVAL_GATES, denialOf } from './decision/gates';
export { readQuestion } from './decision/question';
export { LedgerError, BrokenLedgerError } from './errors';
export {
  isApprovalEvent,
  isInstallationEvent,
  type Credential,
  type Envelope,
  type InstallationFacts,
  type ApprovalFacts,
  type Operations,
  type KeyGrant,
  type Facts,
  type LedgerEvent,
  type Numbered,
} from './events';
export { LIMITS } from './limits';
export { readManifest, type Manifest } from './manifest/read-manifest';
export type * from './state/catalog';
export { LedgerState } from './state/ledger-state';
export {
  installationRecordOf,
  approvalRowOf,
  type Listed,
  type InstallationRow,
  type ApprovalRow,
  type WorkspaceRow,
  type Standing,
} from './state/records';
export {
  KEYS_STREAM,
  RESTORES_STREAM,
  installationStream,
  slotStream,
  workspaceStream,
  releasesStream,
} from './streams';
export { isId, isReason, isCount, isRecord, compareBytes, canonicalList, quote } from './text';
export { parseTime, later, type Time } from './time';
export {
  installationView,
  approvalStateOf,
  requiresReview,
  approvalView,
  releaseView,
  keyView,
  eventView,
  keyAfter,
} from './views';
