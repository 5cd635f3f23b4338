import { ERRORS, problemOf, RETRYABLE, writes, type ErrorCode, type Operation } from '#api';
import { MEDIA_TYPES } from '../http/formats';
import { schemaRef } from './message-schema';

const STRING = { type: 'string' };

export const PROBLEM_SCHEMA = {
  type: 'object',
  description: 'An RFC 9457 problem document.',
  properties: {
    type: STRING,
    title: STRING,
    status: { type: 'integer' },
    code: { ...STRING, enum: Object.keys(ERRORS) },
    detail: { ...STRING, description: 'Names the field or the cause.' },
    current_revision: { type: 'integer', description: 'With revision_conflict.' },
    installation_id: {
      ...STRING,
      description: 'With already_installed: the current installation.',
    },
  },
  required: ['type', 'title', 'status', 'code', 'detail'],
};

const BODIES = {
  text: 'Plain text.',
  csv: 'A header row, and one row for each event.',
  lines: 'One line of JSON for each sequence.',
  sse: 'Server-sent events: the id is the sequence, and the data an Event. Heartbeats are comments.',
};

export function responsesOf(operation: Operation, responseType: string): object {
  const codes = errorCodesOf(operation);
  const statuses = new Set(codes.map((code) => ERRORS[code].http));
  return {
    [operation.status ?? 200]: successOf(operation, responseType),
    ...Object.fromEntries(
      [...statuses].map((status) => [
        status,
        failureOf(codes.filter((code) => ERRORS[code].http === status)),
      ]),
    ),
  };
}

function errorCodesOf(operation: Operation): ErrorCode[] {
  const own = new Set<ErrorCode>([
    'unauthenticated',
    'forbidden',
    'invalid_request',
    ...operation.errors,
    ...RETRYABLE,
  ]);
  if (operation.method === 'POST') own.add('too_large');
  if (writes(operation) && 'audit_id' in operation.example) own.add('audit_id_conflict');
  return (Object.keys(ERRORS) as ErrorCode[]).filter((code) => own.has(code));
}

function successOf({ format }: Operation, responseType: string): object {
  if (format === undefined) {
    return {
      description: 'Done.',
      content: { [MEDIA_TYPES.json]: { schema: schemaRef(responseType) } },
    };
  }
  const cursor = { 'Next-Cursor': { description: 'Absent on the last page.', schema: STRING } };
  return {
    description: BODIES[format],
    content: { [MEDIA_TYPES[format]]: { schema: STRING } },
    ...(format === 'csv' && { headers: cursor }),
  };
}

function failureOf(codes: ErrorCode[]): object {
  const examples = codes.map(
    (code) => [code, { value: problemOf(code, 'names the field or cause') }] as const,
  );
  const retry = {
    'Retry-After': {
      description: 'Seconds to wait before sending it again.',
      schema: { type: 'integer' },
    },
  };
  return {
    description: codes.map((code) => `\`${code}\`: ${ERRORS[code].title}.`).join('\n\n'),
    content: {
      'application/problem+json': {
        schema: schemaRef('Problem'),
        examples: Object.fromEntries(examples),
      },
    },
    ...(codes.some((code) => RETRYABLE.includes(code)) && { headers: retry }),
  };
}
