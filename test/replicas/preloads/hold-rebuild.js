// Rebuilds wait at TEST_HOLD_AT events until SIGUSR2, and log where they began.
const { once } = require('node:events');
const { Rebuilds } = require('../../../dist/libs/ledger/src/replica/rebuilds.js');

const holdAt = Number(process.env.TEST_HOLD_AT);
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
        if (job.state === 'rebuilding' && reader.frontier.size >= holdAt) await released;
        await consume(entries);
      },
      afterPage,
    );
  return run.call(this, job, pass);
};
