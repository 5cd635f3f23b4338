import { Module, type DynamicModule } from '@nestjs/common';
import { APP_FILTER } from '@nestjs/core';
import { LedgerModule, type LedgerOptions } from '#ledger';
import { GrpcServer } from '../grpc/grpc-server';
import { ApiRoutes } from '../http/api-routes';
import { DocsController } from '../http/docs.controller';
import { HealthController } from '../http/health.controller';
import { ProblemFilter } from '../http/problem';
import { OpenStreams } from './open-streams';
import { StalledPeers } from './stalled-peers';

@Module({
  controllers: [DocsController, HealthController],
  providers: [
    ApiRoutes,
    GrpcServer,
    OpenStreams,
    StalledPeers,
    { provide: APP_FILTER, useClass: ProblemFilter },
  ],
})
export class AppModule {
  static forRoot(options: LedgerOptions): DynamicModule {
    return { module: AppModule, imports: [LedgerModule.forRoot(options)] };
  }
}
