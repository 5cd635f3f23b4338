// Lets `npm start` and `npm test` work on a fresh clone: installs what is missing, then builds.
const { execSync } = require('node:child_process');
const { statSync } = require('node:fs');

const modifiedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const isInstalled =
  modifiedAt('node_modules/.package-lock.json') + 5000 >= modifiedAt('package-lock.json');

// An install builds too, through `prepare`.
execSync(isInstalled ? 'npm run --silent build' : 'npm ci --include=dev', { stdio: 'inherit' });
