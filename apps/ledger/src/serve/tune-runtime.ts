import { executionAsyncResource } from 'node:async_hooks';
import { setFlagsFromString } from 'node:v8';

const kept: object[] = [];

/**
 * If a full collection finds none of `process.nextTick`'s records alive, V8 forgets their shape and
 * builds every later one the slow way. Each request makes several.
 */
export function keepTicksFast(): void {
  process.nextTick(() => kept.push(executionAsyncResource()));
}

/**
 * With memory to spare, V8 lets garbage grow to several times the state before it collects. Call
 * this after the load, which leaves little garbage and would only be slowed.
 */
export function keepHeapTight(): void {
  setFlagsFromString('--heap-growing-percent=20');
}
