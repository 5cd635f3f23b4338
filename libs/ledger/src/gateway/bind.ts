import { LedgerError, quote } from '#domain';
import type { Call } from './call';
import { fieldsOf } from './field';

/** The one validation, for both transports. A null counts as absent. */
export function bind<UseCase extends Call>(
  useCase: new () => UseCase,
  request: Record<string, unknown>,
): UseCase {
  const fields = fieldsOf(useCase);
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
  const faults: string[] = [];
  for (const [name, rule] of fields) {
    const value = (values[name] = request[name] ?? undefined);
    if (value === undefined) {
      if (!rule.optional) faults.push(`${name} is required`);
    } else if (!rule.accepts(value)) faults.push(`${name} must be ${rule.mustBe}`);
  }
  if (faults.length > 0) throw new LedgerError('invalid_request', faults.join('; '));
  for (const [name, { convert }] of fields) {
    if (convert && values[name] !== undefined) values[name] = convert(values[name] as never);
  }
  return call;
}
