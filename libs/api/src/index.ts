export * from './errors';
export type * from './generated/messages';
export * from './operation';
export * from './operations';
