import type { Event } from '#api';
import { eventView, type Numbered, type Time } from '#domain';
import { EVENT_TYPES } from '../codec/event-schemas';
import { Call } from '../gateway/call';
import { Field, optional } from '../gateway/field';
import { CAPABILITY, ID, oneOf, PAGE_LIMIT, TEXT, TIME } from '../gateway/field-rules';
import { matches } from '../history/event-filter';
import type { Timeline } from '../history/timeline';
import type { Replica } from '../replica/replica';
import type { ListCall, Placed } from './paging';

/** The filters that the history, its export and its feed share. */
export abstract class EventFilterCall extends Call {
  @Field(optional(ID)) installation_id?: string;
  @Field(optional(ID)) plugin_id?: string;
  @Field(optional(ID)) workspace_id?: string;
  @Field(optional(CAPABILITY)) capability_id?: string;
  @Field(optional(ID)) actor?: string;
  @Field(optional(ID)) audit_id?: string;
  @Field(optional(oneOf(EVENT_TYPES))) type?: string;
  @Field(optional(TIME)) since?: Time;
  @Field(optional(TIME)) until?: Time;
}

export abstract class EventListCall extends EventFilterCall implements ListCall {
  @Field(optional(PAGE_LIMIT)) limit?: number;
  @Field(optional(TEXT)) cursor?: string;
}

/** The events up to the present head that a call wants and may see, in the form that paging takes. */
export function eventSource(call: EventFilterCall, { state }: Replica, timeline: Timeline) {
  const { installation_id, plugin_id, capability_id, actor, type, audit_id, since, until } = call;
  const within = call.caller.workspacesWithin(call.workspace_id);
  const workspaces = within && new Set(within);
  const filter = {
    installation_id,
    plugin_id,
    capability_id,
    actor,
    type,
    audit_id,
    since,
    until,
    workspaces,
  };
  const head = state.sequence;
  function* candidatesAfter(after: number): Generator<Placed<Numbered>> {
    for (const numbered of timeline.candidates(filter, after, head))
      yield [numbered.sequence, numbered];
  }
  return {
    head,
    candidatesAfter,
    eventOf: (numbered: Numbered): Event | undefined =>
      matches(numbered, filter, state) ? eventView(numbered, state.keys) : undefined,
  };
}
