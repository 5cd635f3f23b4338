import { Controller, Get } from '@nestjs/common';
import { LedgerError } from '#domain';
import { Lifecycle } from '#ledger';

@Controller()
export class HealthController {
  constructor(private readonly lifecycle: Lifecycle) {}

  @Get('healthz')
  alive(): { status: string } {
    return { status: 'alive' };
  }

  /** It is open to anyone, so the cause of an outage is left to the log. */
  @Get('readyz')
  async ready(): Promise<{ status: string }> {
    if (await this.lifecycle.isReady()) return { status: 'ready' };
    throw new LedgerError('ledger_unavailable', 'the replica is not caught up; its log says why');
  }
}
