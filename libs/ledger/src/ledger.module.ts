import { Module, type DynamicModule } from '@nestjs/common';
import { CqrsModule } from '@nestjs/cqrs';
import { Authenticator } from './access/authenticator';
import { CreatorOwns, OwnershipPolicy } from './access/ownership-policy';
import { CatalogModule } from './catalog/catalog.module';
import { InstallationChanges } from './commands/installation-changes';
import { Writer } from './commands/writer';
import { Admission } from './gateway/admission';
import { Gateway } from './gateway/gateway';
import { HISTORY_VERSIONS, HistoryDirectory } from './history/history-directory';
import { HistoryFile } from './history/history-file';
import { Timeline } from './history/timeline';
import { LedgerOptions } from './ledger-options';
import { Lifecycle } from './lifecycle';
import { Metrics } from './metrics';
import { KeptCheckpoint } from './replica/kept-checkpoint';
import { Loader } from './replica/loader';
import { Rebuilds } from './replica/rebuilds';
import { Replica } from './replica/replica';
import { USE_CASES } from './use-cases';

/** The whole ledger without a transport. Call `Lifecycle.start`, then send calls to `Gateway`. */
@Module({
  imports: [CqrsModule.forRoot(), CatalogModule],
  providers: [
    Admission,
    Authenticator,
    Gateway,
    HistoryDirectory,
    InstallationChanges,
    KeptCheckpoint,
    Lifecycle,
    Loader,
    Metrics,
    Rebuilds,
    Replica,
    Timeline,
    Writer,
    { provide: OwnershipPolicy, useClass: CreatorOwns },
    { provide: HISTORY_VERSIONS, useValue: [HistoryFile] },
    ...Object.values(USE_CASES).flatMap(([, handler]) => handler ?? []),
  ],
  exports: [Gateway, Lifecycle, Replica, Writer],
})
export class LedgerModule {
  static forRoot(options: LedgerOptions): DynamicModule {
    return {
      module: LedgerModule,
      global: true,
      providers: [{ provide: LedgerOptions, useValue: options }],
    };
  }
}
