// Rebuilds, or the passes that TEST_HOLD_STATE names, wait at TEST_HOLD_AT events until SIGUSR2.
// Each pass logs where it began.
const { once } = require('node:events');
const { Rebuilds } = require('../../../dist/libs/ledger/src/replica/rebuilds.js');

const holdAt = Number(process.env.TEST_HOLD_AT);
const heldState = process.env.TEST_HOLD_STATE ?? 'rebuilding';
const released = once(process, 'SIGUSR2');
const { run } = Rebuilds.prototype;

Rebuilds.prototype.run = function (job, pass) {
  const { reader } = pass;
  const { readToEnd } = reader;
  console.log(JSON.stringify({ msg: `began ${job.state}`, sequence: reader.frontier.size }));
  reader.readToEnd = (consume, afterPage) =>
    readToEnd.call(
      reader,
      async (entries) => {
        if (job.state === heldState && reader.frontier.size >= holdAt) await released;
        await consume(entries);
      },
      afterPage,
    );
  return run.call(this, job, pass);
};
