/** Replaces properties until `undo`. Jest's spies would remember millions of calls. */
export class Patches {
  private readonly undos: (() => void)[] = [];

  replace<Target extends object, Key extends keyof Target>(
    target: Target,
    key: Key,
    replacementFor: (original: Target[Key]) => unknown,
  ): void {
    if (!(key in target)) throw new Error(`there is no ${String(key)} to replace`);
    const own = Object.getOwnPropertyDescriptor(target, key);
    const value = replacementFor(target[key]);
    Object.defineProperty(target, key, { value, configurable: true, writable: true });
    this.undos.push(() =>
      own ? Object.defineProperty(target, key, own) : Reflect.deleteProperty(target, key),
    );
  }

  undo(): void {
    for (const undo of this.undos.splice(0).reverse()) undo();
  }
}
