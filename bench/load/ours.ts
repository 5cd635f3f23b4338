import { parse } from 'protobufjs';
import { loadProtos } from '../../apps/ledger/src/grpc/protos';
import type { BenchLedger } from '../ledgers';
import { approvalAt, checksOf, inBatches, type Check } from '../workload';
import type { GrpcWork } from './grpc';
import { wrk } from './wrk';

const ALLOWED = '"allowed":true';

const targetOf = (ledger: BenchLedger) => ({ url: ledger.process.url, token: ledger.hostToken });

export function httpDecisions(
  ledger: BenchLedger,
  checks = checksOf(ledger.installations, ledger.approvals),
) {
  const requests = checks.map(({ request, allowed }) => ({
    path: '/v1/authorize',
    body: request,
    marks: Number(allowed),
  }));
  return wrk(targetOf(ledger), ALLOWED, requests);
}

export function httpBatches(ledger: BenchLedger, checks: Check[], size: number) {
  const requests = inBatches(checks, size).map((batch) => ({
    path: '/v1/authorize/batch',
    body: { requests: batch.map(({ request }) => request) },
    marks: batch.filter(({ allowed }) => allowed).length,
  }));
  return wrk(targetOf(ledger), ALLOWED, requests, size);
}

export function grpcDecisions(ledger: BenchLedger, checks: Check[], rpc: string): GrpcWork {
  const request = loadProtos().root.lookupType('AuthorizeRequest');
  // Skipping the receipt keeps the load's own work out of the figure.
  const decision = parse(
    'syntax = "proto3"; message Decision { bool allowed = 1; }',
  ).root.lookupType('Decision');
  return {
    address: ledger.process.grpcAddress,
    path: `/approval_ledger.v1.AuthorizerService/${rpc}`,
    token: ledger.hostToken,
    requests: checks.map((check) => ({
      message: request.encode(check.request).finish(),
      allowed: check.allowed,
    })),
    isAllowed: (response) => (decision.decode(response) as unknown as { allowed: boolean }).allowed,
  };
}

/** First grants to new workspaces, on each of the installations in turn. */
export function httpGrants(ledger: BenchLedger, installations = ledger.installations) {
  const requests = installations.map((installation) => {
    const { installation_id, workspace_id, ...grant } = approvalAt([installation], 1);
    const path = `/v1/installations/${installation_id}/approvals/workspace-UNIQUE/grant`;
    return { path, body: { ...grant, audit_id: 'grant-UNIQUE' }, marks: 1 };
  });
  return wrk(targetOf(ledger), '"replayed":false', requests);
}
