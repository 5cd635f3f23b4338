import { hash } from 'node:crypto';
import type { Receipt } from '#api';
import type { Time } from '../time';
import type { Question } from './question';

export function receiptOf(question: Question, allowed: boolean, observed_at: Time): Receipt {
  const { installation_id, workspace_id, capability_id, revision = 0 } = question;
  const request_digest = digestOf(question.request_digest);
  const method_digest = digestOf(question.method_digest);
  // None of these parts can have space at its ends, so none needs trimming.
  const parts = `${installation_id}\0${workspace_id}\0${capability_id}\0${request_digest}\0${method_digest}\0${revision}`;
  return {
    installation_id,
    workspace_id,
    revision,
    capability_id,
    request_digest,
    method_digest,
    audit_id: hash('sha256', parts, 'hex'),
    result: allowed ? 'allowed' : 'denied',
    observed_at,
  };
}

function digestOf(input: string): string {
  return input === '' ? '' : hash('sha256', input.trim(), 'hex');
}
