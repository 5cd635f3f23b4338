import type { AddressInfo } from 'node:net';
import { NestFactory } from '@nestjs/core';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { COMMAND_DEADLINES, Lifecycle, type LedgerOptions } from '#ledger';
import { GrpcServer } from '../grpc/grpc-server';
import { httpAdapter } from '../http/http-adapter';
import { AppModule } from './app.module';
import { formatAddress, type Address, type Listeners } from './listeners';

export interface Service {
  readonly app: NestFastifyApplication;
  readonly url: string;
  readonly grpcAddress: string;
  /** Waits for a store that is unreachable, and rejects if the ledger must not be served. */
  load(): Promise<void>;
  /** Takes no more calls, finishes those in flight, and saves the projections. */
  stop(): Promise<void>;
}

/** Listens at once, so that probes and hosts get an answer while the ledger loads. */
export async function listen(
  options: LedgerOptions,
  { http, grpc, tls }: Listeners,
): Promise<Service> {
  const app = await NestFactory.create<NestFastifyApplication>(
    AppModule.forRoot(options),
    httpAdapter(tls),
    {
      logger: false,
      abortOnError: false,
      bodyParser: false,
    },
  );
  // The buses have no handlers until this is done.
  await app.init();
  const server = app.getHttpServer();
  const grpcServer = app.get(GrpcServer);

  async function stop(): Promise<void> {
    // A connection that is busy now stays open for reuse once its answer is sent.
    const sweep = setInterval(() => server.closeIdleConnections(), 20);
    const lastResort = setTimeout(
      () => {
        server.closeAllConnections();
        grpcServer.abort();
      },
      (COMMAND_DEADLINES + 3) * options.deadlineMs,
    );
    await app.close();
    clearInterval(sweep);
    clearTimeout(lastResort);
  }

  try {
    await app.listen(http).catch((error: unknown) => {
      throw cannotListen('HTTP', http, (error as NodeJS.ErrnoException).code);
    });
    const grpcPort = await grpcServer.listen(formatAddress(grpc), tls).catch((error: unknown) => {
      throw cannotListen('GRPC', grpc, /\bE[A-Z]{4,}\b/.exec(String(error))?.[0]);
    });
    const { port } = server.address() as AddressInfo;
    return {
      app,
      url: `${tls ? 'https' : 'http'}://${formatAddress({ ...http, port })}`,
      grpcAddress: formatAddress({ ...grpc, port: grpcPort }),
      load: () => app.get(Lifecycle).start(),
      stop,
    };
  } catch (error) {
    await stop();
    throw error;
  }
}

function cannotListen(listener: string, address: Address, code = 'it cannot be bound'): Error {
  const cause = code === 'EADDRINUSE' ? 'it is in use' : code;
  return new Error(
    `cannot listen on ${formatAddress(address)}: ${cause}; set LEDGER_${listener}_ADDRESS`,
  );
}
