import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { temporaryDirectory } from '../../test/support/ledger-process';
import { run } from '../machine';
import { IN_FLIGHT, SECONDS, type Load } from '../measure';

export interface HttpRequest {
  readonly path: string;
  readonly body: object;
  /** How often the mark must be in its answer. */
  readonly marks: number;
}

/** A run fails unless every answer is a 200 and the marks add up, since an error is fast too. */
export function wrk(
  target: { url: string; token?: string },
  mark: string,
  requests: HttpRequest[],
  workPerRequest = 1,
): () => Promise<Load> {
  const file = join(temporaryDirectory(), 'requests');
  writeFileSync(
    file,
    requests.map(({ marks, path, body }) => `${marks} ${path} ${JSON.stringify(body)}\n`).join(''),
  );
  const headers = [
    'content-type: application/json',
    ...(target.token ? [`authorization: Bearer ${target.token}`] : []),
  ];
  const options = [
    '-t1',
    `-c${IN_FLIGHT}`,
    `-d${SECONDS}s`,
    '--timeout=10s',
    '-s',
    join(__dirname, 'requests.lua'),
  ];
  return async () => {
    const script = [file, mark, `${randomBytes(4).toString('hex')}-`];
    const { stdout } = await run('wrk', [
      ...options,
      ...headers.flatMap((header) => ['-H', header]),
      target.url,
      '--',
      ...script,
    ]);
    const { answers, seconds, p99Ms, sent, expected, found, failed } = JSON.parse(
      stdout.slice(stdout.lastIndexOf('{')),
    );
    const missing = expected - found;
    if (failed > 0 || missing < 0 || missing > (sent - answers) * workPerRequest) {
      throw new Error(`wrong answers from ${target.url}:\n${stdout}`);
    }
    return { perSecond: (answers * workPerRequest) / seconds, p99Ms };
  };
}
