// Trusts the node that was last found to lead, and asks no witness.
const { Cluster } = require('../../../dist/libs/event-store/src/esdb/cluster.js');

Cluster.prototype.confirm = async () => true;
