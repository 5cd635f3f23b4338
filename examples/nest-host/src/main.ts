import { Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { ApprovalLedgerModule } from 'approval-ledger/nest';
import { identifyPlugin } from './identify-plugin';
import { TasksController } from './tasks.controller';

@Module({
  imports: [
    ApprovalLedgerModule.forRoot({
      url: process.env.LEDGER_URL,
      token: process.env.LEDGER_TOKEN ?? '',
      identify: identifyPlugin,
    }),
  ],
  controllers: [TasksController],
})
class HostModule {}

async function main(): Promise<void> {
  const app = await NestFactory.create(HostModule);
  await app.listen(process.env.PORT ?? 3000, '127.0.0.1');
  console.log(`The host is at ${await app.getUrl()}`);
}

void main();
