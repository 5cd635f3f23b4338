import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { Root, Service, Type, type Namespace } from 'protobufjs';
import { PROTO_DIRECTORY } from '../package-files';

const PROTO_PACKAGE = 'approval_ledger.v1';

export interface Rpc {
  /** The RPC's name with a small first letter, which is its operation's name. */
  readonly name: string;
  readonly path: string;
  readonly request: Type;
  readonly response: Type;
  readonly streamsRequests: boolean;
  readonly streamsResponses: boolean;
}

export interface Protos {
  readonly root: Root;
  readonly messages: Type[];
  readonly services: { readonly name: string; readonly rpcs: Rpc[] }[];
}

/** Relative to `PROTO_DIRECTORY`. */
function protoFiles(): string[] {
  const folder = PROTO_PACKAGE.replace('.', '/');
  return readdirSync(join(PROTO_DIRECTORY, folder)).map((file) => `${folder}/${file}`);
}

let loaded: Protos | undefined;

/** Parsed once, for gRPC, the JSON serializers and the OpenAPI document. */
export function loadProtos(): Protos {
  return (loaded ??= parseProtos());
}

function parseProtos(): Protos {
  const root = new Root();
  root.resolvePath = (_importer, file) => join(PROTO_DIRECTORY, file);
  root.loadSync(protoFiles(), { keepCase: true, alternateCommentMode: true }).resolveAll();
  const members = (root.lookup(PROTO_PACKAGE) as Namespace).nestedArray;
  return {
    root,
    messages: members.filter((member) => member instanceof Type),
    services: members
      .filter((member) => member instanceof Service)
      .map((service) => ({
        name: `${PROTO_PACKAGE}.${service.name}`,
        rpcs: service.methodsArray.map((method) => ({
          name: method.name.charAt(0).toLowerCase() + method.name.slice(1),
          path: `/${PROTO_PACKAGE}.${service.name}/${method.name}`,
          request: root.lookupType(method.requestType),
          response: root.lookupType(method.responseType),
          streamsRequests: method.requestStream === true,
          streamsResponses: method.responseStream === true,
        })),
      })),
  };
}
