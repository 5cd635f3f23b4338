import parse from 'semver/functions/parse';
import validRange from 'semver/ranges/valid';
import { requireDeclared } from '../capabilities';
import { LedgerError } from '../errors';
import type { Operations, PublishFacts, WithdrawFacts } from '../events';
import { invalidManifest } from '../manifest/parse-yaml';
import { manifestOf, type Manifest } from '../manifest/read-manifest';
import type { CatalogReader } from '../state/catalog';
import { isId, quote } from '../text';
import { requireState } from './guards';

/** npm would read a blank range as "any version", which nobody means to approve. */
export function isVersionRange(value: unknown): value is string {
  return (
    isId(value) &&
    value.split('||').every((branch) => branch.trim() !== '') &&
    validRange(value) !== null
  );
}

export function decidePublish(
  catalog: CatalogReader,
  manifest: Manifest,
  operations: Operations,
): PublishFacts {
  const { plugin_id, version } = manifest;
  // npm also accepts a leading "v", which would give one version two spellings.
  if (!/^\d/.test(version) || parse(version) === null) {
    throw invalidManifest(`version ${quote(version)} is not strict SemVer, such as 1.2.3`);
  }
  if (catalog.find(plugin_id, version)) {
    throw new LedgerError('already_exists', `${quote(plugin_id)} ${version} is already published`);
  }
  requireDeclared(Object.values(operations).flat(), manifest.declared_capability_ids);
  return { type: 'publish_release', ...manifestOf(manifest), operations };
}

export function decideDisableRelease(
  catalog: CatalogReader,
  plugin_id: string,
  version: string,
): WithdrawFacts {
  const release = catalog.find(plugin_id, version);
  if (!release) {
    throw new LedgerError(
      'release_not_found',
      `${quote(plugin_id)} has no release ${quote(version)}`,
    );
  }
  requireState(!release.disabled, 'the release is already disabled');
  return { type: 'disable_release', plugin_id, version };
}
