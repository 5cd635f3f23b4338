import { available, BenchLedger, STORES } from '../ledgers';
import { grpcLoad, h2load } from '../load/grpc';
import { grpcDecisions, httpBatches, httpDecisions } from '../load/ours';
import { alternating } from '../measure';
import { startCerbos } from '../peers/cerbos';
import { compare, type Comparison } from '../report';
import { checksOf } from '../workload';

const APPROVALS = 100_000;

type Rated = { perSecond: number };

function againstCerbos(work: string, ours: Rated, cerbos: Rated, atLeast?: number): Comparison {
  return {
    work,
    unit: '/s',
    ours: ours.perSecond,
    peer: 'Cerbos',
    theirs: cerbos.perSecond,
    atLeast,
  };
}

export async function decisions(): Promise<void> {
  const cerbos = await startCerbos();
  const sqlite = await BenchLedger.start('sqlite', APPROVALS);
  const checks = checksOf(sqlite.installations, APPROVALS);
  const [ourHttp, cerbosHttp] = [httpDecisions(sqlite, checks), cerbos.http(checks, 1)];
  const rows: Comparison[] = [];

  if (available('sqlite').length > 0) {
    const http = await alternating({ ours: ourHttp, cerbos: cerbosHttp });
    const batch = await alternating({
      ours: httpBatches(sqlite, checks, 100),
      cerbos: cerbos.http(checks, 100),
    });
    const [unary, cerbosUnary] = [grpcDecisions(sqlite, checks, 'Authorize'), cerbos.grpc(checks)];
    const grpc = await alternating({
      unary: grpcLoad(unary, 'unary'),
      stream: grpcLoad(grpcDecisions(sqlite, checks, 'AuthorizeStream'), 'stream'),
      cerbos: grpcLoad(cerbosUnary, 'unary'),
    });
    const stock = await alternating({ ours: h2load(unary), cerbos: h2load(cerbosUnary) }, false);
    rows.push(
      againstCerbos('HTTP decisions', http.ours, http.cerbos, 10),
      {
        work: 'HTTP decisions, p99',
        unit: ' ms',
        ours: http.ours.p99Ms,
        peer: 'Cerbos',
        theirs: http.cerbos.p99Ms,
        atMost: 0.2,
      },
      againstCerbos('HTTP batches of 100', batch.ours, batch.cerbos, 15),
      againstCerbos('gRPC unary', grpc.unary, grpc.cerbos, 2.5),
      againstCerbos('gRPC unary, one request by h2load', stock.ours, stock.cerbos, 2.5),
      againstCerbos("gRPC stream, against Cerbos's unary", grpc.stream, grpc.cerbos, 10),
    );
  }

  for (const store of available('postgres', 'esdb', 'cluster')) {
    const ledger = await BenchLedger.start(store, APPROVALS);
    const work = `HTTP on ${STORES[store]}`;
    const { ours, peer } = await alternating({
      ours: httpDecisions(ledger),
      peer: store === 'postgres' ? ourHttp : cerbosHttp,
    });
    rows.push(
      store === 'postgres'
        ? { ...againstCerbos(work, ours, peer, 0.5), peer: 'ours on SQLite' }
        : againstCerbos(work, ours, peer, store === 'esdb' ? 4 : 2),
    );
    await ledger.dispose();
  }
  compare(...rows);
  await Promise.all([sqlite.dispose(), cerbos.stop()]);
}
