const KiB = 1024;

export const LIMITS = {
  idBytes: 1024,
  reasonBytes: 1024,
  capabilityBytes: 256,
  listEntries: 1024,
  digestInputBytes: 4096,
  requestBytes: 1024 * KiB,
  eventBytes: 900 * KiB,
  batchRequests: 1000,
  pageItems: 1000,
  defaultPageItems: 100,
  /** A page ends early past this, which keeps it inside gRPC clients' default of 4 MiB. */
  pageBytes: 3072 * KiB,
  exportBytes: 1024 * KiB,
  manifestDepth: 64,
  /** Bounds the time that parsing can hold the thread. Real manifests have a few thousand. */
  manifestTokens: 50_000,
  /** Counted with aliases expanded. */
  manifestValues: 50_000,
} as const;
