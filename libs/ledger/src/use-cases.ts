import type { Type } from '@nestjs/common';
import type { OperationName } from '#api';
import { DisableRelease } from './catalog/disable-release';
import { ListReleases } from './catalog/list-releases';
import { PublishRelease } from './catalog/publish-release';
import { CreateKey, CreateKeyHandler } from './commands/create-key';
import { CreateWorkspace, CreateWorkspaceHandler } from './commands/create-workspace';
import { Disable, DisableHandler } from './commands/disable';
import { Enable, EnableHandler } from './commands/enable';
import { Grant, GrantHandler } from './commands/grant';
import { InstallInWorkspace, InstallInWorkspaceHandler } from './commands/install-in-workspace';
import { Install, InstallHandler } from './commands/install';
import { Narrow, NarrowHandler } from './commands/narrow';
import { RebuildProjection, RebuildProjectionHandler } from './commands/rebuild-projection';
import { RevokeKey, RevokeKeyHandler } from './commands/revoke-key';
import { Revoke, RevokeHandler } from './commands/revoke';
import { Tombstone, TombstoneHandler } from './commands/tombstone';
import { UpgradeReview, UpgradeReviewHandler } from './commands/upgrade-review';
import { Upgrade, UpgradeHandler } from './commands/upgrade';
import type { Call } from './gateway/call';
import {
  Authorize,
  AuthorizeHandler,
  AuthorizeBatch,
  AuthorizeBatchHandler,
} from './queries/authorize';
import {
  GetCheckpoint,
  GetCheckpointHandler,
  GetVerifierKey,
  GetVerifierKeyHandler,
} from './queries/checkpoints';
import { Explain, ExplainHandler } from './queries/explain';
import { ExportEvents, ExportEventsHandler } from './queries/export-events';
import { GetApproval, GetApprovalHandler } from './queries/get-approval';
import { GetCaller, GetCallerHandler } from './queries/get-caller';
import { GetInstallation, GetInstallationHandler } from './queries/get-installation';
import { GetMetrics, GetMetricsHandler } from './queries/get-metrics';
import { GetWorkspace, GetWorkspaceHandler } from './queries/get-workspace';
import { ListApprovals, ListApprovalsHandler } from './queries/list-approvals';
import { ListEvents, ListEventsHandler } from './queries/list-events';
import { ListInstallations, ListInstallationsHandler } from './queries/list-installations';
import { ListKeys, ListKeysHandler } from './queries/list-keys';
import { ListProjections, ListProjectionsHandler } from './queries/list-projections';
import {
  ListWorkspaceInstallations,
  ListWorkspaceInstallationsHandler,
} from './queries/list-workspace-installations';
import {
  ProveInclusion,
  ProveInclusionHandler,
  ProveConsistency,
  ProveConsistencyHandler,
} from './queries/proofs';
import { ReadLog, ReadLogHandler } from './queries/read-log';
import { Resolve, ResolveHandler } from './queries/resolve';
import { WatchEvents, WatchEventsHandler } from './queries/watch-events';

/** Each operation's message and, unless another module provides it, its handler. */
export const USE_CASES: Record<OperationName, readonly [message: new () => Call, handler?: Type]> =
  {
    createKey: [CreateKey, CreateKeyHandler],
    createWorkspace: [CreateWorkspace, CreateWorkspaceHandler],
    disable: [Disable, DisableHandler],
    enable: [Enable, EnableHandler],
    grant: [Grant, GrantHandler],
    installInWorkspace: [InstallInWorkspace, InstallInWorkspaceHandler],
    install: [Install, InstallHandler],
    narrow: [Narrow, NarrowHandler],
    rebuildProjection: [RebuildProjection, RebuildProjectionHandler],
    revokeKey: [RevokeKey, RevokeKeyHandler],
    revoke: [Revoke, RevokeHandler],
    tombstone: [Tombstone, TombstoneHandler],
    upgradeReview: [UpgradeReview, UpgradeReviewHandler],
    upgrade: [Upgrade, UpgradeHandler],
    authorize: [Authorize, AuthorizeHandler],
    authorizeBatch: [AuthorizeBatch, AuthorizeBatchHandler],
    getCheckpoint: [GetCheckpoint, GetCheckpointHandler],
    getVerifierKey: [GetVerifierKey, GetVerifierKeyHandler],
    explain: [Explain, ExplainHandler],
    exportEvents: [ExportEvents, ExportEventsHandler],
    getApproval: [GetApproval, GetApprovalHandler],
    getCaller: [GetCaller, GetCallerHandler],
    getInstallation: [GetInstallation, GetInstallationHandler],
    getMetrics: [GetMetrics, GetMetricsHandler],
    getWorkspace: [GetWorkspace, GetWorkspaceHandler],
    listApprovals: [ListApprovals, ListApprovalsHandler],
    listEvents: [ListEvents, ListEventsHandler],
    listInstallations: [ListInstallations, ListInstallationsHandler],
    listKeys: [ListKeys, ListKeysHandler],
    listProjections: [ListProjections, ListProjectionsHandler],
    listWorkspaceInstallations: [ListWorkspaceInstallations, ListWorkspaceInstallationsHandler],
    proveInclusion: [ProveInclusion, ProveInclusionHandler],
    proveConsistency: [ProveConsistency, ProveConsistencyHandler],
    readLog: [ReadLog, ReadLogHandler],
    resolve: [Resolve, ResolveHandler],
    watchEvents: [WatchEvents, WatchEventsHandler],
    disableRelease: [DisableRelease],
    listReleases: [ListReleases],
    publishRelease: [PublishRelease],
  };
