import type { OperationsOf } from '../operation';
import { because, EXAMPLE, INSTALLATION, REVISION_ERRORS, STATE_READERS } from './shared';

const { installation_id, manifest, plugin_id } = EXAMPLE;

const lifecycle = { method: 'POST', boundary: 'installation', errors: REVISION_ERRORS } as const;
const read = {
  method: 'GET',
  scopes: STATE_READERS,
  boundary: 'workspace',
  effect: 'read',
} as const;

export const INSTALLATIONS: OperationsOf<
  | 'install'
  | 'upgrade'
  | 'disable'
  | 'enable'
  | 'tombstone'
  | 'getInstallation'
  | 'listInstallations'
> = {
  install: {
    summary: 'Install a plugin for the whole host',
    method: 'POST',
    path: '/v1/installations',
    status: 201,
    scopes: ['install'],
    boundary: 'host',
    effect: 'manage',
    errors: ['invalid_manifest', 'already_installed'],
    example: { manifest, ...because('Asked for by the support team', 'install-1') },
  },
  upgrade: {
    summary: "Replace an installation's manifest; approvals of another digest deny until reviewed",
    method: 'POST',
    path: `${INSTALLATION}/upgrade`,
    scopes: ['install'],
    boundary: 'host',
    // A rollback makes the approvals of the earlier manifest allow again.
    effect: 'confer',
    errors: ['invalid_manifest', ...REVISION_ERRORS],
    example: {
      installation_id,
      expected_revision: 1,
      manifest: manifest.replace('1.0.0', '1.1.0'),
      ...because('Monthly update', 'upgrade-1'),
    },
  },
  disable: {
    ...lifecycle,
    summary: 'Deny everything to an installation until it is enabled',
    path: `${INSTALLATION}/disable`,
    scopes: ['restrict'],
    effect: 'restrict',
    example: { installation_id, ...because('Under investigation', 'disable-1') },
  },
  enable: {
    ...lifecycle,
    summary: "Let a disabled installation's approvals allow again",
    path: `${INSTALLATION}/enable`,
    scopes: ['approve'],
    effect: 'confer',
    example: { installation_id, expected_revision: 3, ...because('Cleared', 'enable-1') },
  },
  tombstone: {
    ...lifecycle,
    summary: 'Uninstall a plugin for good, with all its approvals',
    path: `${INSTALLATION}/tombstone`,
    scopes: ['install'],
    effect: 'manage',
    example: { installation_id, ...because('No longer used', 'uninstall-1') },
  },
  getInstallation: {
    ...read,
    summary: 'Get an installation',
    path: INSTALLATION,
    errors: ['installation_not_found'],
    example: { installation_id },
  },
  listInstallations: {
    ...read,
    summary: 'List installations, oldest first',
    path: '/v1/installations',
    errors: ['invalid_cursor'],
    example: { plugin_id },
  },
};
