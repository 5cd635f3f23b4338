import {
  OPERATION_NAMES,
  OPERATIONS,
  writes,
  type AgentMetadata,
  type Operation,
  type Scope,
} from '#api';
import type { Discovered } from './discover';

/** What the key and the flags together leave to a connection. */
export interface Reach {
  readonly scopes: readonly Scope[];
  readonly confined: boolean;
  readonly allowWrite: boolean;
}

/**
 * Why the operation is not offered, or nothing if it is. The document can withhold an operation,
 * but cannot offer one that this program's own table would not.
 */
export function refusalOf({ name, agent }: Discovered, reach: Reach): string | undefined {
  const known = OPERATION_NAMES.find((candidate) => candidate === name);
  if (known === undefined) return 'This version of approval-ledger does not know the operation.';
  if (!isClassified(agent)) return 'The ledger has not classified it for agents.';
  if (agent.excluded !== null) return `It is never offered. ${agent.excluded}`;
  const own: Operation = OPERATIONS[known];
  const isWrite = writes(own);
  if (isWrite !== agent.writes || (isWrite && own.effect !== 'restrict') || own.format === 'lines')
    return 'The ledger classifies it differently from this version of approval-ledger.';
  if (isWrite && !reach.allowWrite)
    return 'It writes, and this connection was started without --allow-write.';
  if (reach.confined && [own.boundary, agent.boundary].includes('host'))
    return 'It concerns the whole host, and this connection is confined.';
  if (!agent.scopes.some((scope) => reach.scopes.includes(scope)))
    return `It needs a key with the scope ${agent.scopes.join(' or ')}.`;
  return undefined;
}

function isClassified(agent: Discovered['agent']): agent is AgentMetadata {
  return (
    Array.isArray(agent?.scopes) &&
    (agent.boundary === 'workspace' || agent.boundary === 'host') &&
    typeof agent.writes === 'boolean' &&
    typeof agent.review?.audit_id === 'boolean' &&
    agent.excluded !== undefined
  );
}
