// Preloaded into a server, so that a test can move its clock without waiting.
const { readFileSync } = require('node:fs');

const realNow = Date.now;
Date.now = () => realNow() + Number(readFileSync(process.env.CLOCK_OFFSET_FILE, 'utf8'));
