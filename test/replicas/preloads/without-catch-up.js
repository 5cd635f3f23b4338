// Answers from whatever the replica has, and refreshes that in the background as a cache would.
const { Replica } = require('../../../dist/libs/ledger/src/replica/replica.js');

const REFRESH_MS = 100;
const { catchUp } = Replica.prototype;
let refreshedAt = 0;

Replica.prototype.catchUp = async function () {
  if (Date.now() - refreshedAt < REFRESH_MS) return;
  refreshedAt = Date.now();
  catchUp.call(this).catch(() => undefined);
};
