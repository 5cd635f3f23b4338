import { executionAsyncResource } from 'node:async_hooks';
import { getHeapStatistics, setFlagsFromString } from 'node:v8';

const LARGE_HEAP_BYTES = 256 * 1024 * 1024;

const kept: object[] = [];

export function tuneForShortCalls(): void {
  // If a full collection finds none of `process.nextTick`'s records alive, V8 forgets their shape
  // and builds every later one the slow way. Each request makes several.
  process.nextTick(() => kept.push(executionAsyncResource()));
  // Node's pool of 8 KiB holds only ten events, and each new one is a native call.
  Buffer.poolSize = 64 * 1024;
}

/** A load is quicker without these, as nearly all that it makes is kept. */
export function tuneAfterLoad(): void {
  // V8 would take a page's records for long-lived, and then need a full collection for every 64 MiB
  // of them.
  setFlagsFromString('--no-allocation-site-pretenuring');
  keepHeapTight();
}

/**
 * With memory to spare, V8 lets garbage grow to several times the state before it collects. Holding
 * it back would only slow a small heap.
 */
function keepHeapTight(): void {
  if (getHeapStatistics().used_heap_size < LARGE_HEAP_BYTES) {
    setTimeout(keepHeapTight, 1000).unref();
    return;
  }
  // A tenth of the way to a limit of three times the heap: after 20% of growth. A lower limit alone
  // would apply only after the next collection, which the old limit puts far off.
  setFlagsFromString('--heap-growing-percent=200');
  setFlagsFromString('--incremental-marking-hard-trigger=10');
}
