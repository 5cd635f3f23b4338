import { EventEmitter } from 'node:events';
import { status, type MethodDefinition, type Server, type StatusObject } from '@grpc/grpc-js';
import { LIMITS } from '#domain';
import type { OpenStreams } from '../serve/open-streams';
import type { Arrival, GrpcCall, Method } from './call';
import { plainStatus, STOPPING } from './status';

type Definition = MethodDefinition<object, object>;
type Respond = (error: StatusObject | null, response: object) => void;
type Handler = (call: EventEmitter, respond?: Respond) => void;

interface StockService {
  addToServer(server: Pick<Server, 'addService'>): void;
}

const UNREADABLE = plainStatus(status.INVALID_ARGUMENT, 'the message is malformed or too large');

/** The methods, by path, of a service that was written for grpc-js's server: health or reflection. */
export function stockMethods(service: StockService, streams: OpenStreams): [string, Method][] {
  const methods: [string, Method][] = [];
  service.addToServer({
    addService(definitions, handlers) {
      for (const [name, definition] of Object.entries<Definition>(definitions)) {
        const handler = (handlers[name] ?? handlers[definition.originalName ?? name]) as Handler;
        methods.push([definition.path, (call) => serve(call, definition, handler, streams)]);
      }
    },
  });
  return methods;
}

function serve(call: GrpcCall, definition: Definition, handler: Handler, streams: OpenStreams) {
  const write = (response: object): void => call.send([definition.responseSerialize(response)]);
  const theirCall = Object.assign(new EventEmitter(), { write, end: () => call.end() });
  const signal = streams.until(call.stream, 'close');
  if (definition.responseStream) {
    signal.addEventListener('abort', () => {
      theirCall.emit('cancelled');
      call.end(STOPPING);
    });
  }

  const requestsOf = ({ messages, bytes }: Arrival): object[] => {
    try {
      if (bytes <= LIMITS.requestBytes) return messages.map(definition.requestDeserialize);
    } catch {
      // Refused below.
    }
    call.end(UNREADABLE);
    return [];
  };
  const respond: Respond = (error, response) => {
    if (!error) write(response);
    call.end(error ? plainStatus(error.code, error.details) : undefined);
  };
  const converse = async (): Promise<void> => {
    handler(theirCall);
    for await (const arrival of call.arrivals(signal)) {
      for (const request of requestsOf(arrival)) {
        theirCall.emit('data', request);
        await call.drained(signal);
      }
    }
    theirCall.emit('end');
  };

  if (definition.requestStream) return void converse().catch(() => call.end(STOPPING));
  call.receive((arrival) => {
    for (const request of requestsOf(arrival))
      handler(Object.assign(theirCall, { request }), respond);
  });
}
