import { join } from 'node:path';
import { status } from '@grpc/grpc-js';
import { loadSync } from 'protobufjs';
import { ERRORS, RETRYABLE } from '#api';
import { LedgerError } from '#domain';
import { encode } from './wire';

/** How a call ended, as the trailers that say so. */
export type Status = Readonly<Record<string, string>>;

const root = loadSync(join(__dirname, 'error-model.proto'));

export const OK: Status = { 'grpc-status': '0' };

export const COMPRESSED: Status = {
  ...plainStatus(status.UNIMPLEMENTED, 'send requests uncompressed'),
  'grpc-accept-encoding': 'identity',
};

export const STOPPING = statusOf(new LedgerError('ledger_unavailable', 'the service is stopping'));

export const FAILED = statusOf(new LedgerError('internal', 'the answer could not be sent'));

export function plainStatus(code: status, message: string): Status {
  return { 'grpc-status': String(code), 'grpc-message': encodeURI(message.toWellFormed()) };
}

export function statusOf({ code: reason, message, facts = {} }: LedgerError): Status {
  const code = status[ERRORS[reason].grpc];
  const factTexts = Object.entries(facts).map(([name, value]) => [name, String(value)] as const);
  const details = [
    detail('ErrorInfo', {
      reason,
      domain: 'approval-ledger',
      metadata: Object.fromEntries(factTexts),
    }),
    ...(RETRYABLE.includes(reason) ? [detail('RetryInfo', { retryDelay: { seconds: 1 } })] : []),
  ];
  const described = encode(root.lookupType('Status'), { code, message, details });
  return { ...plainStatus(code, message), 'grpc-status-details-bin': described.toString('base64') };
}

function detail(name: string, fields: object): object {
  return {
    typeUrl: `type.googleapis.com/google.rpc.${name}`,
    value: encode(root.lookupType(name), fields),
  };
}
