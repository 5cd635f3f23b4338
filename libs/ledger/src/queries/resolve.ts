import { QueryHandler, type IQueryHandler } from '@nestjs/cqrs';
import type { ResolveResponse } from '#api';
import {
  approvalView,
  denialOf,
  installationView,
  LedgerError,
  releaseView,
  type Standing,
} from '#domain';
import { now } from '../clock';
import { Call } from '../gateway/call';
import { Field } from '../gateway/field';
import { ID } from '../gateway/field-rules';
import { Replica } from '../replica/replica';

export class Resolve extends Call {
  @Field(ID) workspace_id!: string;
  @Field(ID) plugin_id!: string;
  @Field(ID) version!: string;
  @Field(ID) operation!: string;
}

@QueryHandler(Resolve)
export class ResolveHandler implements IQueryHandler<Resolve> {
  constructor(private readonly replica: Replica) {}

  execute(query: Resolve): Promise<ResolveResponse> {
    const { state } = this.replica;
    const { caller, workspace_id, plugin_id, version, operation } = query;
    const installation = state.installations.currentOf(plugin_id, workspace_id)?.current;
    const row =
      installation?.version === version
        ? caller.approval(state, installation.installation_id, workspace_id)
        : undefined;
    const release = state.catalog.find(plugin_id, version);
    if (!row || !release) {
      throw new LedgerError(
        'not_installed',
        'this version of the plugin is not installed in the workspace',
      );
    }
    const standing = state.standingOf(row, now());
    const needs = Object.hasOwn(release.operations, operation)
      ? release.operations[operation]
      : undefined;
    requireAllowed(standing, needs);
    return Promise.resolve({
      installation: installationView(standing.installation),
      release: releaseView(release, state.sequence),
      approval: approvalView(standing),
    });
  }
}

function requireAllowed(standing: Standing, needs: readonly string[] | undefined): void {
  // These two outrank a revocation here, though they do not in a decision.
  if (standing.installation.status === 'disabled') {
    throw new LedgerError('installation_disabled', 'the installation is disabled');
  }
  if (standing.releaseDisabled)
    throw new LedgerError('release_disabled', 'the pinned release is disabled');
  if (!needs)
    throw new LedgerError('capability_not_allowed', 'the release lists no such operation');
  // Asking for no capability still asks whether the approval is in force.
  for (const capability_id of [undefined, ...needs]) {
    const denial = denialOf(standing, { capability_id });
    if (denial)
      throw new LedgerError(
        'capability_not_allowed',
        `${capability_id ?? 'the approval'} is denied: ${denial}`,
      );
  }
}
