import {
  Inject,
  Module,
  type DynamicModule,
  type FactoryProvider,
  type ModuleMetadata,
  type OnApplicationShutdown,
} from '@nestjs/common';
import { LedgerClient } from '../ledger-client';
import { OPTIONS, type ApprovalLedgerOptions } from './options';

export type AsyncOptions<Request> = Pick<ModuleMetadata, 'imports'> &
  Pick<FactoryProvider<ApprovalLedgerOptions<Request>>, 'inject' | 'useFactory'>;

/** Import it once. It gives every module the `LedgerClient`, and `@RequiresCapability` its needs. */
@Module({})
export class ApprovalLedgerModule implements OnApplicationShutdown {
  constructor(@Inject(LedgerClient) private readonly client: LedgerClient) {}

  static forRoot<Request>(options: ApprovalLedgerOptions<Request>): DynamicModule {
    return this.forRootAsync({ useFactory: () => options });
  }

  static forRootAsync<Request>({ imports, ...factory }: AsyncOptions<Request>): DynamicModule {
    return {
      module: ApprovalLedgerModule,
      global: true,
      imports: imports ?? [],
      providers: [
        { provide: OPTIONS, ...factory },
        {
          provide: LedgerClient,
          inject: [OPTIONS],
          useFactory: (options: ApprovalLedgerOptions) => new LedgerClient(options),
        },
      ],
      exports: [OPTIONS, LedgerClient],
    };
  }

  onApplicationShutdown(): void {
    this.client.close();
  }
}
