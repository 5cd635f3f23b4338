import compare from 'semver/functions/compare';
import Range from 'semver/classes/range';
import type { Numbered, PublishFacts, WithdrawFacts } from '../events';
import { BrokenLedgerError } from '../errors';
import { manifestOf } from '../manifest/read-manifest';
import { compareBytes } from '../text';
import { Groups } from './groups';
import type { ReleaseRow } from './records';

/** All that the rest of the ledger may ask of the catalog. */
export interface CatalogReader {
  /** Exactly this version, published or disabled. */
  find(pluginId: string, version: string): ReleaseRow | undefined;
  /** The highest published version in an npm range. */
  select(pluginId: string, range: string): ReleaseRow | undefined;
  list(pluginId: string | undefined): readonly ReleaseRow[];
  /** The release that a stored event names. */
  named(event: { plugin_id: string; version: string }): ReleaseRow;
}

export class Catalog implements CatalogReader {
  private readonly all: ReleaseRow[] = [];
  private readonly byPlugin = new Groups<ReleaseRow>();
  private readonly byVersion = new Map<string, ReleaseRow>();

  find(pluginId: string, version: string): ReleaseRow | undefined {
    return this.byVersion.get(`${pluginId}\0${version}`);
  }

  select(pluginId: string, range: string): ReleaseRow | undefined {
    const wanted = new Range(range);
    return (
      this.list(pluginId)
        .filter(({ disabled, version }) => !disabled && wanted.test(version))
        // Versions that differ only in build metadata have equal precedence.
        .sort((a, b) => compare(a.version, b.version) || compareBytes(a.version, b.version))
        .at(-1)
    );
  }

  list(pluginId: string | undefined): readonly ReleaseRow[] {
    return pluginId === undefined ? this.all : this.byPlugin.of(pluginId);
  }

  named({ plugin_id, version }: { plugin_id: string; version: string }): ReleaseRow {
    const release = this.find(plugin_id, version);
    if (!release) throw new BrokenLedgerError('it names a release that was never published');
    return release;
  }

  evolve({ sequence, event }: Numbered<PublishFacts | WithdrawFacts>): void {
    if (event.type === 'publish_release') {
      const release = {
        ...manifestOf(event),
        operations: event.operations,
        published_at: event.observed_at,
        first_sequence: sequence,
      };
      this.all.push(release);
      this.byPlugin.add(event.plugin_id, release);
      this.byVersion.set(`${event.plugin_id}\0${event.version}`, release);
      return;
    }
    this.named(event).disabled = { sequence, at: event.observed_at };
  }
}
