import {
  Composer,
  isMap,
  isScalar,
  Lexer,
  LineCounter,
  Parser,
  visit,
  type CST,
  type Document,
} from 'yaml';
import { LedgerError } from '../errors';
import { LIMITS } from '../limits';
import { quote } from '../text';

export function invalidManifest(detail: string): LedgerError {
  return new LedgerError('invalid_manifest', `manifest: ${detail}`);
}

/** YAML or JSON text as plain values, at a bounded cost. Integers are bigints, to stay exact. */
export function parseYaml(source: string): unknown {
  // YAML allows a lone CR as a line break, but the library does not.
  const text = source.replace(/\r(?!\n)/g, '\n');
  const lines = new LineCounter();
  const faultAt = (offset: number, message: string): LedgerError => {
    const { line } = lines.linePos(offset);
    const isPasted = text.split('\n', line).at(-1)?.includes('\u00a0');
    return invalidManifest(
      `line ${line}: ${isPasted ? 'it has a no-break space; retype it' : message}`,
    );
  };
  let failure: LedgerError | undefined;
  // The library's own check for repeated keys takes quadratic time.
  const composer = new Composer({
    merge: true,
    intAsBigInt: true,
    uniqueKeys: false,
    stringKeys: true,
  });
  // Left alone it collects every error, and one quoted text can hold hundreds of thousands.
  Object.assign(composer, {
    onError(
      place: number | number[] | { offset: number },
      _code: string,
      message: string,
      warning?: boolean,
    ) {
      const [offset = 0] =
        typeof place === 'object' && 'offset' in place ? [place.offset] : [place].flat();
      if (!warning) throw (failure ??= faultAt(offset, message));
    },
  });
  const documents = [...composer.compose(boundedTokens(text, lines), true, text.length)];
  const error = documents.flatMap(({ errors }) => errors)[0];
  if (error) throw faultAt(error.pos[0], error.message);

  const [document, another] = documents.filter(
    ({ contents }) => contents !== null && !(isScalar(contents) && contents.value === null),
  );
  if (!document) throw invalidManifest('it is empty');
  if (another) throw invalidManifest('it holds more than one YAML document');
  requireUniqueKeys(document, lines);
  keepAsWritten(document, 'id');
  keepAsWritten(document, 'version');
  try {
    return document.toJS({ maxAliasCount: 100 });
  } catch (cause) {
    throw invalidManifest(`its aliases cannot be resolved: ${(cause as Error).message}`);
  }
}

function* boundedTokens(text: string, lines: LineCounter): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine);
  lines.addNewLine(0);
  let count = 0;
  for (const lexeme of new Lexer().lex(text)) {
    if (++count > LIMITS.manifestTokens) {
      throw invalidManifest(`it has more than ${LIMITS.manifestTokens} YAML tokens`);
    }
    if (parser.stack.length > LIMITS.manifestDepth) {
      throw invalidManifest(`it is nested more than ${LIMITS.manifestDepth} deep`);
    }
    yield* parser.next(lexeme);
  }
  yield* parser.end();
}

function requireUniqueKeys(document: Document, lines: LineCounter): void {
  visit(document, {
    Map(_, map) {
      const seen = new Set<unknown>();
      for (const { key } of map.items) {
        if (!isScalar(key)) continue;
        if (seen.has(key.value)) {
          const { line } = lines.linePos(key.range?.[0] ?? 0);
          throw invalidManifest(`line ${line}: the key ${quote(String(key.value))} is repeated`);
        }
        seen.add(key.value);
      }
    },
  });
}

/** An unquoted `version: 1.10` is the text 1.10, not the number 1.1. */
function keepAsWritten({ contents }: Document, key: string): void {
  const node: unknown = isMap(contents) ? contents.get(key, true) : undefined;
  if (isScalar(node) && ['number', 'bigint'].includes(typeof node.value)) node.value = node.source;
}
