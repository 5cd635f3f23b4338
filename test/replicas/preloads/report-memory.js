// On SIGUSR2, logs how many bytes are still reachable.
require('node:v8').setFlagsFromString('--expose-gc');
const collectGarbage = require('node:vm').runInNewContext('gc');

process.on('SIGUSR2', () => {
  // Buffers are freed one collection after the objects that held them.
  collectGarbage();
  collectGarbage();
  const { heapUsed, external } = process.memoryUsage();
  console.log(JSON.stringify({ msg: 'memory', bytes: heapUsed + external }));
});
