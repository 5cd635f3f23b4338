// A million approvals mostly repeat a few digests, actors and lists. Keeping one copy of each
// saves most of their memory.

/** Past this a pool starts afresh, so that it cannot grow with the history. */
const POOL_SIZE = 16_384;

function pool<Value>(): (key: string, value: Value) => Value {
  const values = new Map<string, Value>();
  return (key, value) => {
    const known = values.get(key);
    if (known !== undefined) return known;
    if (values.size >= POOL_SIZE) values.clear();
    values.set(key, value);
    return value;
  };
}

const texts = pool<string>();
const lists = pool<readonly string[]>();

export function shared(text: string): string {
  return texts(text, text);
}

/** For capability ids, which hold no spaces. */
export function sharedList(ids: readonly string[]): readonly string[] {
  return lists(ids.join(' '), ids);
}
