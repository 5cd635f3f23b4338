/** @type {import('jest').Config} */
module.exports = {
  roots: ['apps', 'libs', 'test'],
  testRegex: '\\.spec\\.ts$',
  testTimeout: 60_000,
  setupFilesAfterEnv: ['<rootDir>/test/support/after-each-file.ts'],
  moduleNameMapper: {
    '^#(api|client|domain|event-store|grpc-frames|ledger|merkle-log)$':
      '<rootDir>/libs/$1/src/index.ts',
    '^(\\.{1,2}/.*)\\.js$': '$1',
  },
  transform: {
    '\\.ts$': [
      '@swc/jest',
      {
        jsc: {
          target: 'es2023',
          parser: { syntax: 'typescript', decorators: true },
          transform: {
            legacyDecorator: true,
            decoratorMetadata: true,
            useDefineForClassFields: false,
          },
        },
      },
    ],
  },
};
