import type { Decision, DenyReason, GateVerdict } from '#api';
import { isExact, isReserved } from '../capabilities';
import type { Standing } from '../state/records';
import type { Time } from '../time';
import { APPROVAL_GATES, denialOf, ENTRY_GATES } from './gates';
import { readQuestion, type Question } from './question';
import { receiptOf } from './receipt';

/** The ledger at one moment, as one caller may see it. */
export interface LedgerView {
  readonly sequence: number;
  standing(installationId: string, workspaceId: string): Standing | undefined;
}

export interface Judgement {
  /** Nothing if it is allowed. */
  readonly denial: DenyReason | undefined;
  /** Set if the ledger was read. */
  readonly sequence?: number;
  /** Set if an approval was found. */
  readonly standing?: Standing;
}

/** The one authorizer. @param ledger Nothing if the ledger cannot be shown to be current. */
export function judge(question: Question, ledger: LedgerView | undefined): Judgement {
  if (!question.wellFormed) return { denial: 'malformed_request' };
  if (isReserved(question.capability_id)) return { denial: 'human_reserved' };
  if (!isExact(question.capability_id)) return { denial: 'unsupported_capability' };
  if (!ledger) return { denial: 'ledger_unavailable' };
  const standing = ledger.standing(question.installation_id, question.workspace_id);
  const denial = standing ? denialOf(standing, question) : 'missing_capability_approval';
  return { denial, sequence: ledger.sequence, standing };
}

export function authorize(request: unknown, ledger: LedgerView | undefined, now: Time): Decision {
  const question = readQuestion(request, 'decision');
  const { denial, sequence, standing } = judge(question, ledger);
  const allowed = denial === undefined;
  const receipt = receiptOf(question, allowed, now);
  return {
    allowed,
    reason: denial ?? '',
    audit_id: receipt.audit_id,
    receipt,
    sequence,
    current_revision:
      denial === 'stale_capability_revision' ? standing?.approval.revision : undefined,
  };
}

/** Every gate's verdict, so that one fault does not hide the next. */
export function verdictsOf(question: Question, { denial, standing }: Judgement): GateVerdict[] {
  const stop = ENTRY_GATES.findIndex(({ denies_with }) => denies_with === denial);
  const outcomes = [
    ...ENTRY_GATES.map((_, index) => (stop < 0 || index <= stop ? index !== stop : undefined)),
    ...APPROVAL_GATES.map((gate) => standing && gate.passes(standing, question)),
  ];
  return [...ENTRY_GATES, ...APPROVAL_GATES].map(({ gate, denies_with }, index) => {
    const passed = outcomes[index];
    return {
      gate,
      verdict: passed === undefined ? 'skipped' : passed ? 'passed' : 'failed',
      denies_with,
    };
  });
}
