/** The one stream that is about the store's copy of the ledger. Its events take no sequence. */
export const CONTROL_STREAM = 'control';

export type ControlFacts =
  | { readonly type: 'create_ledger'; readonly origin: string }
  /** `root` names the backup, so that only the same one can resume the restore. */
  | { readonly type: 'start_restore'; readonly origin: string; readonly root: string }
  | { readonly type: 'finish_restore' };

export type ControlEvent = ControlFacts & {
  readonly stream: typeof CONTROL_STREAM;
  readonly stream_version: number;
};

export function isControlEvent(event: { stream: string }): event is ControlEvent {
  return event.stream === CONTROL_STREAM;
}
