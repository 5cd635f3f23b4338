// A later release, whose history has one more table.
const source = '../../../dist/libs/ledger/src';
const { LedgerModule } = require(`${source}/ledger.module.js`);
const { HISTORY_VERSIONS } = require(`${source}/history/history-directory.js`);
const { HistoryFile } = require(`${source}/history/history-file.js`);

class HistoryWithActors extends HistoryFile {
  static version = HistoryFile.version + 1;

  constructor(path) {
    super(path);
    this.database.exec('CREATE TABLE IF NOT EXISTS actors (sequence INTEGER PRIMARY KEY, actor)');
    this.addActor = this.database.prepare('INSERT INTO actors VALUES (?, ?)');
  }

  apply(entry) {
    super.apply(entry);
    this.addActor.run(entry.sequence, entry.event.actor);
  }
}

Reflect.getMetadata('providers', LedgerModule)
  .find(({ provide }) => provide === HISTORY_VERSIONS)
  .useValue.unshift(HistoryWithActors);
