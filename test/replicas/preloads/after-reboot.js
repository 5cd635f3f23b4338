// The machine has only just started.
require('node:os').uptime = () => process.uptime();
