import { promisify } from 'node:util';
import type { Client } from '@grpc/grpc-js';
import { service } from 'grpc-health-check';
import type { Json } from '../../support/transports';

/** Asks gRPC's standard health service, with no token. */
export async function healthOf(client: Client, name = ''): Promise<string> {
  const { path, requestSerialize, responseDeserialize } = service.Check;
  const check: Json = promisify(client.makeUnaryRequest.bind(client));
  return (await check(path, requestSerialize, responseDeserialize, { service: name })).status;
}
