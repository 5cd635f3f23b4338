import { readFileSync } from 'node:fs';
import { ReflectionService } from '@grpc/reflection';
import { parse } from 'protobufjs';
import { PROTO_DESCRIPTORS } from '../package-files';

/** Describes the services with the descriptors that buf compiled, file by file. */
export function reflectionService(): ReflectionService {
  const set = parse('syntax = "proto3"; message Set { repeated bytes file = 1; }').root.lookupType(
    'Set',
  );
  const { file } = set.decode(readFileSync(PROTO_DESCRIPTORS)) as unknown as { file: Buffer[] };
  const definition = { all: { fileDescriptorProtos: file } };
  return new ReflectionService(
    definition as unknown as ConstructorParameters<typeof ReflectionService>[0],
  );
}
