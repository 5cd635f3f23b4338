import { join } from 'node:path';
import { Metadata, status, type StatusObject } from '@grpc/grpc-js';
import { loadSync } from 'protobufjs';
import { ERRORS, RETRYABLE } from '#api';
import type { LedgerError } from '#domain';
import { encode } from './wire';

const root = loadSync(join(__dirname, 'error-model.proto'));

export function statusOf({ code: reason, message, facts = {} }: LedgerError): StatusObject {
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
  const metadata = new Metadata();
  metadata.set(
    'grpc-status-details-bin',
    encode(root.lookupType('Status'), { code, message, details }),
  );
  return { code, details: message, metadata };
}

function detail(name: string, fields: object): object {
  return {
    typeUrl: `type.googleapis.com/google.rpc.${name}`,
    value: encode(root.lookupType(name), fields),
  };
}
