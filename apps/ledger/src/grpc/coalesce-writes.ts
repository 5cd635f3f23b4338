import type { ServerInterceptingCall, ServerInterceptor } from '@grpc/grpc-js';

/** One message in this many waits to be sent, which keeps the reader's pace in force. */
const MESSAGES_AHEAD = 64;

/** grpc-js waits for each message of a stream to be sent before the next: a system call for each. */
export const coalesceWrites: ServerInterceptor = ({ requestStream }, call) => {
  if (requestStream) {
    const send = call.sendMessage.bind(call);
    let unsent = 0;
    call.sendMessage = (message, sent) => {
      const mustWait = ++unsent > MESSAGES_AHEAD;
      send(message, () => {
        unsent--;
        if (mustWait) sent();
      });
      if (!mustWait) sent();
    };
  }
  return call as ServerInterceptingCall;
};
