// Preloaded into a server. No input should cause `internal`, so this stands for a library that
// fails with a secret in its message.
const { isWellFormed } = String.prototype;

String.prototype.isWellFormed = function () {
  if (String(this) !== 'provoke-a-failure') return isWellFormed.call(this);
  throw new Error(`${process.env.LEDGER_STORE} ${process.env.LEDGER_TOKEN}`);
};
