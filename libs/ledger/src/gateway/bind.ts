import { validateSync } from 'class-validator';
import { LedgerError, quote } from '#domain';
import type { Call } from './call';
import { fieldsOf } from './field';

/** The one validation, for both transports. A null counts as absent. */
export function bind<UseCase extends Call>(
  useCase: new () => UseCase,
  request: Record<string, unknown>,
): UseCase {
  const fields = fieldsOf(useCase);
  // class-validator's own whitelist lets names such as "constructor" through.
  const unknown = Object.keys(request).find((name) => !fields.has(name));
  if (unknown !== undefined) {
    const known = fields.size > 0 ? [...fields.keys()].join(', ') : 'none';
    throw new LedgerError(
      'invalid_request',
      `${quote(unknown)} is not a field of this call; it takes ${known}`,
    );
  }
  const call = new useCase();
  const values = call as Record<string, unknown>;
  for (const name of fields.keys()) values[name] = request[name] ?? undefined;

  const faults = validateSync(call, { forbidUnknownValues: false });
  if (faults.length > 0) {
    const messages = faults.flatMap(({ constraints }) => Object.values(constraints ?? {}));
    throw new LedgerError('invalid_request', messages.join('; '));
  }
  for (const [name, { convert }] of fields) {
    if (convert && values[name] !== undefined) values[name] = convert(values[name] as never);
  }
  return call;
}
