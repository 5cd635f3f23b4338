import pino from 'pino';

/** JSON lines on standard output, written once in each turn of the event loop. */
export function createLogger(level: string): pino.Logger {
  // Lines that cannot be written, as on a full disk, are dropped past this rather than hoarded.
  const output = pino.destination({ sync: true, maxLength: 4 * 1024 * 1024 });
  output.on('error', () => undefined);
  let pending = '';
  const flush = (): void => {
    if (pending !== '') output.write(pending);
    pending = '';
  };
  process.once('exit', flush);
  const write = (line: string): void => {
    if (pending === '') setImmediate(flush);
    pending += line;
    if (pending.length > 64 * 1024) flush();
  };
  const formatters = { level: (label: string) => ({ level: label }) };
  return pino({ level, formatters, timestamp: pino.stdTimeFunctions.isoTime }, { write });
}
