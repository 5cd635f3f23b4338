/** Whatever has tasks and a wall clock of its own: one life of a replica, or the outside world. */
export class Actor {
  isAlive = true;
  frozenUntil = 0;
  clockErrorMs = 0;
}

export interface Task {
  at: number;
  readonly actor: Actor;
  /** Cleared to cancel the task. */
  run: (() => void) | undefined;
}

const EPOCH_MS = Date.UTC(2030, 0, 1);
const LIMIT_MS = 600_000;

/**
 * Virtual time, and one task at a time in an order that nothing real affects. A task belongs to
 * the actor that scheduled it, which lets one actor crash, freeze or misread the clock alone.
 */
export class Scheduler {
  now = 0;
  readonly world = new Actor();
  current = this.world;
  /** The next task is last. */
  private readonly tasks: Task[] = [];

  wallClock(actor = this.current): number {
    return EPOCH_MS + Math.floor(this.now + actor.clockErrorMs);
  }

  after(ms: number, run: () => void, actor = this.current): Task {
    return this.enqueue({ at: this.now + ms, actor, run });
  }

  /** Resumes as the world, whichever actor's task the caller was running in. */
  sleep(ms: number): Promise<void> {
    return new Promise((resolve) => this.after(ms, resolve, this.world));
  }

  async runUntil<Result>(work: Promise<Result>): Promise<Result> {
    let isDone = false;
    const done = () => (isDone = true);
    work.then(done, done);
    for (;;) {
      // A tick that is asked for from a promise's callback runs once no other callback is left.
      await new Promise((resolve) => process.nextTick(resolve));
      if (isDone) return work;
      const task = this.takeNext();
      this.now = task.at;
      this.current = task.actor;
      task.run?.();
    }
  }

  private takeNext(): Task {
    for (;;) {
      const task = this.tasks.pop();
      if (!task || task.at > LIMIT_MS) throw new Error('the run waits for something for ever');
      if (!task.run || !task.actor.isAlive) continue;
      if (task.at >= task.actor.frozenUntil) return task;
      task.at = task.actor.frozenUntil;
      this.enqueue(task);
    }
  }

  private enqueue(task: Task): Task {
    const { tasks } = this;
    let low = 0;
    for (let high = tasks.length; low < high;) {
      const middle = (low + high) >>> 1;
      if (tasks[middle].at > task.at) low = middle + 1;
      else high = middle;
    }
    tasks.splice(low, 0, task);
    return task;
  }
}
