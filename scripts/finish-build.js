// What the build needs beyond the compiler's output.
const { execSync } = require('node:child_process');
const { chmodSync, readFileSync, renameSync, writeFileSync } = require('node:fs');

const ERROR_MODEL = 'apps/ledger/src/grpc/error-model.proto';

/** A service that starts during a build must never read half a file. */
function replace(path, content) {
  writeFileSync(`${path}.${process.pid}`, content);
  renameSync(`${path}.${process.pid}`, path);
}

chmodSync('dist/apps/ledger/src/main.js', 0o755);
replace(`dist/${ERROR_MODEL}`, readFileSync(ERROR_MODEL));

// Reflection serves these. protobufjs can derive its own, but grpcurl rejects their map fields.
// Descriptor sets merge by concatenation.
const descriptors = ['proto', ERROR_MODEL, 'node_modules/grpc-health-check/proto'].map((input) =>
  execSync(`buf build ${input} --as-file-descriptor-set --output -`),
);
replace('dist/apps/ledger/descriptors.binpb', Buffer.concat(descriptors));
