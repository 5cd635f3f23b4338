/** Which libraries each library may import. */
const MAY_IMPORT = {
  api: [],
  domain: ['api'],
  'grpc-frames': [],
  'event-store': ['grpc-frames'],
  'merkle-log': [],
  client: ['api'],
  ledger: ['api', 'domain', 'event-store', 'merkle-log'],
};

module.exports = {
  forbidden: [
    ...Object.entries(MAY_IMPORT).map(([library, allowed]) => ({
      name: `${library}-imports`,
      severity: 'error',
      from: { path: `^libs/${library}/` },
      to: { path: '^(apps|libs|test)/', pathNot: `^libs/(${[library, ...allowed].join('|')})/` },
    })),
    {
      name: 'leaves-know-no-nest',
      severity: 'error',
      from: { path: '^libs/(api|domain|event-store|grpc-frames|merkle-log)/' },
      to: { path: 'node_modules/@nestjs/' },
    },
    {
      name: 'domain-takes-only-types-from-api',
      severity: 'error',
      from: { path: '^libs/domain/' },
      to: { path: '^libs/api/', dependencyTypesNot: ['type-only'] },
    },
    { name: 'no-cycles', severity: 'error', from: {}, to: { circular: true } },
    { name: 'resolvable', severity: 'error', from: {}, to: { couldNotResolve: true } },
  ],
  options: {
    exclude: '\\.spec\\.ts$',
    doNotFollow: 'node_modules',
    tsPreCompilationDeps: true,
    tsConfig: { fileName: 'tsconfig.json' },
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['require', 'node'] },
  },
};
