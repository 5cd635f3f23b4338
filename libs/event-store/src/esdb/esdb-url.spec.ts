import { inspect } from 'node:util';
import { parseEsdbUrl } from './esdb-url';

test.each(['esdb', 'esdb+discover', 'kurrentdb', 'kurrentdb+discover'])(
  '%s:// means TLS on port 2113 unless told otherwise',
  (scheme) => {
    expect(parseEsdbUrl(`${scheme}://db.example`)).toEqual({
      seeds: ['db.example:2113'],
      tls: true,
      clusterSize: 1,
    });
  },
);

test('reads nodes, credentials and options', () => {
  const query = 'TLS=true&tlsCAFile=/a%20b/ca@1.crt&userCertFile=c&userKeyFile=k&clusterSize=5';
  expect(parseEsdbUrl(`esdb://us%65r:p%3F:@/ss@a:1,[::1]:2,a:1,b/?${query}`)).toEqual({
    seeds: ['a:1', '[::1]:2', 'b:2113'],
    credentials: { username: 'user', password: 'p?:@/ss' },
    tls: true,
    tlsCAFile: '/a b/ca@1.crt',
    userCertFile: 'c',
    userKeyFile: 'k',
    clusterSize: 5,
  });
});

test("other clients' options change nothing", () => {
  const url = 'esdb://a?tls=false';
  expect(parseEsdbUrl(`${url}&nodePreference=follower&tlsVerifyCert=false`)).toEqual(
    parseEsdbUrl(url),
  );
});

test.each([
  ['esdb://', /write it as/],
  ['esdb://user:secret', /host or host:port/],
  ['esdb://user:secret@a:70000', /host or host:port/],
  ['esdb://user:secret@a,', /host or host:port/],
  ['esdb://user:secret@a/path', /write it as/],
  ['esdb://secret@a', /user:password/],
  ['esdb://user:secret%@a', /percent sign/],
  ['esdb://user:1?secret@a', /unknown or empty/],
  ['esdb://user:secret@a?tls=secret', /true or false/],
  ['esdb://user:secret@a?clusterSize=0', /clusterSize/],
  ['esdb://user:secret@a?tlsVerifyCert=false', /always verified/],
  ['esdb://user:secret@a?userKeyFile=secret', /go together/],
])('refuses %s without repeating it', async (url, problem) => {
  const error = await (async () => parseEsdbUrl(url))().catch((thrown: unknown) => thrown);
  expect(String(error)).toMatch(problem);
  expect(inspect(error)).not.toContain('secret');
});
