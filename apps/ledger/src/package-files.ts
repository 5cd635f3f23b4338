import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const MANIFEST = require.resolve('approval-ledger/package.json');

export const PROTO_DIRECTORY = join(dirname(MANIFEST), 'proto');
export const PROTO_DESCRIPTORS = join(dirname(MANIFEST), 'dist/apps/ledger/descriptors.binpb');

export const { version: VERSION } = JSON.parse(readFileSync(MANIFEST, 'utf8')) as {
  version: string;
};
