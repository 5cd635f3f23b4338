/** A call as a transport received it. */
export interface Inbound {
  readonly authorization: string | undefined;
  /** The `ledger-workspace` header. */
  readonly workspace: string | undefined;
  readonly requestId: string;
  /** The W3C `traceparent` header. */
  readonly traceparent: string | undefined;
  readonly bytes: number;
  /** Parses the request. It is called only after the key is checked, so its errors rank lower. */
  readonly read: () => unknown;
  /** For a call that streams: aborts when the client leaves or the service stops. */
  readonly signal?: AbortSignal;
}
