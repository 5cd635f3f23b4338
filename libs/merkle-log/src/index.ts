// By name, since what `export *` compiles to is slow on every use.
export {
  CheckpointError,
  signCheckpoint,
  verifierKeyOf,
  parseCheckpoint,
  openCheckpoint,
  type Checkpoint,
} from './checkpoint';
export { Frontier } from './frontier';
export { HASH_BYTES, leafHash } from './hashes';
export { subtreesOf, treeHash, inclusionProof, consistencyProof, type NodeSource } from './proofs';
export { verifyInclusion, verifyConsistency } from './verify';
