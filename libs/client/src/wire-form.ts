import { OPERATIONS, problemOf } from './api';
import { LedgerRefusal } from './errors';

const ROUTES = {
  ...OPERATIONS,
  openApiDocument: { method: 'GET', path: '/openapi.json' },
} as const;

export type RouteName = keyof typeof ROUTES;

/** @param request The request's fields, or for a POST without path fields, its JSON. */
export function wireFormOf(
  name: RouteName,
  request: object | string,
): { method: string; path: string; body?: string } {
  const { method, path: template } = ROUTES[name];
  if (typeof request === 'string') return { method, path: template, body: request };
  const inPath = new Set<string>();
  const fields = request as Record<string, unknown>;
  const path = template.replace(/\{(\w+)\}/g, (_, field: string) => {
    inPath.add(field);
    // An empty segment would name another route.
    return encode(field, fields[field] === '' ? undefined : fields[field]);
  });
  const rest = Object.entries(fields).filter(
    ([field, value]) => !inPath.has(field) && (value ?? null) !== null,
  );
  if (method === 'POST') return { method, path, body: JSON.stringify(Object.fromEntries(rest)) };
  const query = rest
    .map(([field, value]) => `${encode(field, field)}=${encode(field, value)}`)
    .join('&');
  return { method, path: query === '' ? path : `${path}?${query}` };
}

export function encode(field: string, value: unknown): string {
  const isText = typeof value === 'string' && value.isWellFormed();
  if (isText || typeof value === 'number' || typeof value === 'boolean')
    return encodeURIComponent(value);
  throw new LedgerRefusal(
    problemOf('invalid_request', `${field} is missing, or is not valid text`),
  );
}
