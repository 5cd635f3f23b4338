import type { AddressInfo } from 'node:net';
import { NestFactory } from '@nestjs/core';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { COMMAND_DEADLINES, Lifecycle, type LedgerOptions } from '#ledger';
import { GrpcServer } from '../grpc/grpc-server';
import { HttpAdapter } from '../http/http-adapter';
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
    new HttpAdapter(tls),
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
    await app.listen(http).catch(cannotListen('HTTP', http));
    const grpcPort = await grpcServer.listen(grpc, tls).catch(cannotListen('GRPC', grpc));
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

function cannotListen(listener: string, address: Address) {
  return ({ code = 'it cannot be bound' }: NodeJS.ErrnoException): never => {
    const cause = code === 'EADDRINUSE' ? 'it is in use' : code;
    throw new Error(
      `cannot listen on ${formatAddress(address)}: ${cause}; set LEDGER_${listener}_ADDRESS`,
    );
  };
}
