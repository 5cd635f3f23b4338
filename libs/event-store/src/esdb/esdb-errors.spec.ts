import { explainEnd, explainRefusal, isComplete } from './esdb-errors';

test.each([
  [{ httpStatus: 401 }, /refused the credentials/],
  [{ httpStatus: 502 }, /HTTP status 502/],
  [{ grpcStatus: 16 }, /refused the credentials/],
  [{ grpcStatus: 7 }, /lacks rights/],
  [{ grpcStatus: 5, details: 'Leader info available' }, /no leader/],
  [{ grpcStatus: 2, details: 'No leader info available in response' }, /no leader/],
  [{ grpcStatus: 14, details: 'Server Is Not Ready' }, /not ready/],
  [{ grpcStatus: 10 }, /timed out/],
  [{ grpcStatus: 2, details: 'its own words' }, /gRPC status 2$/],
  [{ httpStatus: 200 }, /connection was lost/],
])('a call that ends with %j', (end, cause) => {
  expect(explainEnd(end).message).toMatch(cause);
});

test('only a wrong expected version is a conflict', () => {
  expect(explainRefusal('event_store.client.WrongExpectedVersion')).toBe('conflict');
  for (const type of ['event_store.client.Timeout', 'event_store.client.StreamDeleted', '']) {
    expect(explainRefusal(type)).toBeInstanceOf(Error);
  }
});

test('a read that breaks off never passes for the end of the log', () => {
  const invalidPosition = { grpcStatus: 2, details: 'Unexpected ReadAllResult: InvalidPosition' };
  expect(isComplete({ grpcStatus: 0 }, true)).toBe(true);
  expect(isComplete(invalidPosition, false)).toBe(true);
  expect(isComplete(invalidPosition, true)).toBe(false);
  expect(isComplete({ httpStatus: 200 }, true)).toBe(false);
  expect(isComplete({ grpcStatus: 1 }, false)).toBe(false);
});
