export interface EsdbSettings {
  /** `host:port` of each node to ask for the rest. */
  readonly seeds: readonly string[];
  readonly credentials: { readonly username: string; readonly password: string } | undefined;
  readonly tls: boolean;
  readonly tlsCAFile: string | undefined;
  readonly userCertFile: string | undefined;
  readonly userKeyFile: string | undefined;
  /** The cluster has at least this many voting nodes, whatever gossip says. */
  readonly clusterSize: number;
}

const URL_PARTS = /^(?:esdb|kurrentdb)(?:\+discover)?:\/\/(?:([^?]*)@)?([^/?@]+)\/?(?:\?(.*))?$/;
const HOST = /^([\w.-]+|\[[\da-f:.]+\])(?::(\d{1,5}))?$/i;
const DEFAULT_PORT = 2113;

const OPTIONS = ['tls', 'tlsCAFile', 'userCertFile', 'userKeyFile', 'clusterSize'];
/** Other clients' options, allowed so that a URL can be shared. The store decides these itself. */
const IGNORED_OPTIONS = [
  'connectionName',
  'defaultDeadline',
  'discoveryInterval',
  'gossipTimeout',
  'keepAliveInterval',
  'keepAliveTimeout',
  'maxDiscoverAttempts',
  'nodePreference',
  'throwOnAppendFailure',
  'tlsVerifyCert',
];
const KNOWN_OPTIONS = new Set([...OPTIONS, ...IGNORED_OPTIONS].map((name) => name.toLowerCase()));

/** Its errors repeat no part of the URL: in a mistyped one, any part may be the password. */
export function parseEsdbUrl(url: string): EsdbSettings {
  const [, userInfo, hosts, query = ''] = URL_PARTS.exec(url) ?? [];
  if (hosts === undefined) throw invalidUrl('write it as esdb://user:password@host:port?option=…');
  const options = parseOptions(query);
  const tls = options.get('tls')?.toLowerCase() ?? 'true';
  const clusterSize = options.get('clustersize') ?? '1';
  if (tls !== 'true' && tls !== 'false') throw invalidUrl('tls must be true or false');
  if (!/^[1-9]\d?$/.test(clusterSize)) throw invalidUrl('clusterSize must be from 1 to 99');
  if (tls === 'true' && options.get('tlsverifycert')?.toLowerCase() === 'false') {
    throw invalidUrl('certificates are always verified; name their authority in tlsCAFile');
  }
  if (options.has('usercertfile') !== options.has('userkeyfile')) {
    throw invalidUrl('userCertFile and userKeyFile go together');
  }
  return {
    seeds: [...new Set(hosts.split(',').map(parseHost))],
    credentials: userInfo === undefined ? undefined : parseCredentials(userInfo),
    tls: tls === 'true',
    tlsCAFile: options.get('tlscafile'),
    userCertFile: options.get('usercertfile'),
    userKeyFile: options.get('userkeyfile'),
    clusterSize: Number(clusterSize),
  };
}

export function invalidUrl(problem: string): Error {
  return new Error(`the EventStoreDB URL is not valid: ${problem}`);
}

function parseHost(text: string): string {
  const [, host, digits] = HOST.exec(text) ?? [];
  const port = Number(digits ?? DEFAULT_PORT);
  if (host === undefined || port === 0 || !URL.canParse(`http://${text}`)) {
    throw invalidUrl('each node must be a host or host:port');
  }
  return `${host}:${port}`;
}

function parseCredentials(userInfo: string): EsdbSettings['credentials'] {
  const [username, password] = splitAtFirst(':', userInfo);
  if (!username || !password) throw invalidUrl('credentials must be user:password');
  return { username, password };
}

function parseOptions(query: string): Map<string, string> {
  const options = new Map<string, string>();
  for (const pair of query.split('&').filter(Boolean)) {
    const [name, value] = splitAtFirst('=', pair);
    if (!KNOWN_OPTIONS.has(name.toLowerCase()) || !value) {
      throw invalidUrl(`an option is unknown or empty; the options are ${OPTIONS.join(', ')}`);
    }
    options.set(name.toLowerCase(), value);
  }
  return options;
}

function splitAtFirst(separator: string, text: string): [string, string] {
  const [first = '', ...rest] = text.split(separator);
  try {
    return [decodeURIComponent(first), decodeURIComponent(rest.join(separator))];
  } catch {
    throw invalidUrl('a percent sign must be written as %25');
  }
}
