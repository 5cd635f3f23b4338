import { QueryHandler, type IQueryHandler } from '@nestjs/cqrs';
import type { Explanation } from '#api';
import {
  approvalView,
  eventView,
  judge,
  lists,
  readQuestion,
  verdictsOf,
  type Standing,
  type Time,
} from '#domain';
import { Call } from '../gateway/call';
import { Field, optional } from '../gateway/field';
import { ANYTHING, COUNT, TIME } from '../gateway/field-rules';
import { capabilitiesOf, TERMS } from '../history/terms';
import { Timeline } from '../history/timeline';
import { Replica } from '../replica/replica';

export class Explain extends Call {
  @Field(ANYTHING) installation_id?: unknown;
  @Field(ANYTHING) workspace_id?: unknown;
  @Field(ANYTHING) capability_id?: unknown;
  @Field(ANYTHING) revision?: unknown;
  @Field(ANYTHING) request_digest?: unknown;
  @Field(ANYTHING) method_digest?: unknown;
  @Field(optional(COUNT)) at_sequence?: number;
  @Field(optional(TIME)) at_time?: Time;
}

@QueryHandler(Explain)
export class ExplainHandler implements IQueryHandler<Explain> {
  constructor(
    private readonly replica: Replica,
    private readonly timeline: Timeline,
  ) {}

  execute(query: Explain): Promise<Explanation> {
    const { state } = this.replica;
    const moment = this.timeline.momentOf(query);
    const question = readQuestion(query, 'explanation');
    const judgement = judge(question, {
      sequence: moment.sequence,
      standing: (installationId, workspaceId) => {
        const row = query.caller.approval(state, installationId, workspaceId);
        return row && row.first_sequence <= moment.sequence
          ? this.timeline.standingAt(row, moment)
          : undefined;
      },
    });
    const { denial, standing } = judgement;
    const evidence = standing && this.evidenceOf(standing, question.capability_id, moment.sequence);
    return Promise.resolve({
      allowed: denial === undefined,
      reason: denial ?? '',
      sequence: moment.sequence,
      gates: verdictsOf(question, judgement),
      events: (evidence?.sequences ?? []).map((sequence) =>
        eventView(this.replica.history.numbered(sequence), state.keys),
      ),
      conferred_by: evidence?.conferredBy,
      approval: standing && approvalView(standing),
    });
  }

  private evidenceOf(standing: Standing, capabilityId: string, until: number) {
    const { installation, approval } = standing;
    const aboutCapability = [TERMS.capability_id(capabilityId)];
    const conferredBy = this.timeline.lastOfApproval(approval, until, {
      search: [aboutCapability],
      test: ({ type, capability_ids }) =>
        (type === 'grant' || type === 'upgrade_review') && lists(capability_ids, capabilityId),
    })?.sequence;
    const lastMention = this.timeline.lastOfApproval(approval, until, {
      search: [aboutCapability],
      test: (event) => capabilitiesOf(event).includes(capabilityId),
    });
    const lastManifest = this.timeline.lastOfInstallation(approval.installation, until, {
      search: [[TERMS.type('install'), TERMS.type('upgrade')]],
      test: ({ type }) => type === 'install' || type === 'upgrade',
    });
    const sequences = new Set([
      lastManifest?.sequence,
      installation.sequence,
      conferredBy,
      lastMention?.sequence,
      approval.sequence,
      standing.releaseDisabled ? this.replica.state.releaseDisabledAt(installation) : undefined,
    ]);
    return {
      conferredBy,
      sequences: [...sequences].filter((sequence) => sequence !== undefined).sort((a, b) => a - b),
    };
  }
}
