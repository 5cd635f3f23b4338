export * from './checkpoint';
export * from './frontier';
export * from './hashes';
export * from './proofs';
export * from './verify';
