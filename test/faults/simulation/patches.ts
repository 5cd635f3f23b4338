import type { Json } from '../../support/transports';

export type Wrapper = (self: Json, original: () => Json, ...values: Json[]) => unknown;

/** Replaces properties until `undo`. Jest's spies would remember millions of calls. */
export class Patches {
  private readonly undos: (() => void)[] = [];

  replace(target: object, key: string, value: unknown): void {
    if (!(key in target)) throw new Error(`there is no ${key} to replace`);
    const own = Object.getOwnPropertyDescriptor(target, key);
    Object.defineProperty(target, key, { value, configurable: true, writable: true });
    this.undos.push(() =>
      own ? Object.defineProperty(target, key, own) : Reflect.deleteProperty(target, key),
    );
  }

  /** Wraps a method, a private one too. */
  around(target: Json, method: string, wrapper: Wrapper): void {
    const original = target[method];
    this.replace(target, method, function (this: unknown, ...values: unknown[]) {
      return wrapper(this, () => original.apply(this, values), ...values);
    });
  }

  undo(): void {
    for (const undo of this.undos.splice(0).reverse()) undo();
  }
}
