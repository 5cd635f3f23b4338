import { Body, Controller, Get, Post } from '@nestjs/common';
import type { Receipt } from 'approval-ledger/client';
import { Receipts, RequiresCapability } from 'approval-ledger/nest';

interface Task {
  readonly title: string;
  readonly workspace_id: string;
  /** The decision that let a plugin make it. */
  readonly audit_id: string;
}

@Controller('tasks')
export class TasksController {
  private readonly tasks: Task[] = [];

  @Get()
  @RequiresCapability('host.v2.read:tasks')
  list(@Receipts() [{ workspace_id }]: Receipt[]): Task[] {
    return this.tasks.filter((task) => task.workspace_id === workspace_id);
  }

  @Post()
  @RequiresCapability('host.v2.write:tasks')
  create(@Body('title') title: string, @Receipts() [{ workspace_id, audit_id }]: Receipt[]): Task {
    const task = { title, workspace_id, audit_id };
    this.tasks.push(task);
    return task;
  }
}
