import { isCapabilityId } from '../capabilities';
import { isCount, isDigestInput, isId, isRecord } from '../text';

/** A request for a decision. A field that was missing or malformed is blank, or undefined. */
export interface Question {
  readonly wellFormed: boolean;
  readonly installation_id: string;
  readonly workspace_id: string;
  readonly capability_id: string;
  readonly revision: number | undefined;
  readonly request_digest: string;
  readonly method_digest: string;
}

/** Takes anything. An explanation may leave out the revision and the digests; a decision may not. */
export function readQuestion(request: unknown, purpose: 'decision' | 'explanation'): Question {
  const given = isRecord(request) ? request : {};
  const installation_id = isId(given.installation_id) ? given.installation_id : '';
  const workspace_id = isId(given.workspace_id) ? given.workspace_id : '';
  const capability_id = isCapabilityId(given.capability_id) ? given.capability_id : '';
  const revision = isCount(given.revision) ? given.revision : undefined;
  const request_digest = isDigestInput(given.request_digest) ? given.request_digest : '';
  const method_digest = isDigestInput(given.method_digest) ? given.method_digest : '';
  const mayOmit = purpose === 'explanation';
  const wellFormed =
    installation_id !== '' &&
    workspace_id !== '' &&
    capability_id !== '' &&
    (revision !== undefined || (mayOmit && given.revision === undefined)) &&
    (request_digest !== '' || (mayOmit && given.request_digest === undefined)) &&
    (method_digest !== '' || (mayOmit && given.method_digest === undefined));
  return {
    wellFormed,
    installation_id,
    workspace_id,
    capability_id,
    revision,
    request_digest,
    method_digest,
  };
}
