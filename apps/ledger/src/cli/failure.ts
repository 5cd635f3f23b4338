import { CommanderError } from 'commander';
import { LedgerRefusal, LedgerUnreachable, type ErrorCode } from '#client';
import { remark } from './output';

/** The answer is no: a denial, a failed proof or a declined review. */
export const EXIT_NO = 1;
export const EXIT_ERROR = 2;

export class Failure extends Error {
  constructor(
    message: string,
    readonly advice?: string,
    readonly exitCode = EXIT_ERROR,
  ) {
    super(message);
  }
}

const LOOK_AGAIN = 'It changed meanwhile. See "approval-ledger history", then decide again.';

const ADVICE: Partial<Record<ErrorCode, string>> = {
  unauthenticated: "Check LEDGER_TOKEN, or that --data-dir is this ledger's data directory.",
  forbidden: 'Use another key. "approval-ledger keys create --help" lists the scopes.',
  unsupported_capability: 'Write a capability as read:tasks or host.v2.read:tasks.',
  installation_not_found: 'See "approval-ledger installations".',
  workspace_not_found: 'Register it with "approval-ledger workspaces create".',
  release_not_found: 'See "approval-ledger releases list".',
  key_not_found: 'See "approval-ledger keys list".',
  projection_not_found: 'See "approval-ledger projections status".',
  audit_id_conflict: 'See "approval-ledger history --audit-id <id>". A new command needs a new id.',
  installation_tombstoned: 'Install it again; the new installation starts with no approvals.',
  already_installed: 'Use "approval-ledger upgrade", or uninstall it first.',
  approval_not_found: 'See "approval-ledger approvals", or make one with "approval-ledger grant".',
  revision_conflict: LOOK_AGAIN,
  manifest_digest_mismatch: LOOK_AGAIN,
  undeclared_capability: '"approval-ledger installations" shows what each plugin declares.',
  not_a_subset: 'Name what to keep. To add a capability, use "approval-ledger grant".',
  overloaded: 'Try again shortly.',
  ledger_unavailable: "Try again shortly. The service's log says why it cannot answer.",
};

export function isRefusal(error: unknown, ...codes: ErrorCode[]): error is LedgerRefusal {
  return error instanceof LedgerRefusal && codes.includes(error.code);
}

/** For `catch`: turns these refusals into no result. */
export function unless(...codes: ErrorCode[]): (error: unknown) => undefined {
  return (error) => {
    if (!isRefusal(error, ...codes)) throw error;
  };
}

export function reportFailure(error: unknown): void {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : EXIT_ERROR;
    return;
  }
  process.exitCode = error instanceof Failure ? error.exitCode : EXIT_ERROR;
  const message = error instanceof Error ? error.message : String(error);
  const advice = adviceFor(error);
  remark({ colour: 'red', text: `approval-ledger: ${withoutTokens(message)}` });
  if (advice !== undefined) remark(advice);
}

/** A misspelled `--token=…` or `--store=…` would be repeated with its value. */
export function reportUsageFault(message: string): void {
  const safe = message.replace(/^error: (unknown option '-(?:-[^=']*|.)).*'/s, "error: $1'");
  remark(
    ...withoutTokens(safe)
      .replace(/^error:/, 'approval-ledger:')
      .trimEnd()
      .split('\n'),
  );
}

function adviceFor(error: unknown): string | undefined {
  if (error instanceof Failure) return error.advice;
  if (error instanceof LedgerRefusal) return ADVICE[error.code];
  if (!(error instanceof LedgerUnreachable)) return undefined;
  return error.transient
    ? 'Start it with "approval-ledger serve", or set --url (LEDGER_URL).'
    : 'Check --url (LEDGER_URL), and --ca-file for a private certificate.';
}

/** A token typed in the wrong place comes back as, say, an unknown plugin. */
function withoutTokens(message: string): string {
  const token = process.env.LEDGER_TOKEN?.trim() ?? '';
  const withoutMinted = message.replace(/alk_[\w-]{20,}/g, '<token>');
  return token.length < 20 ? withoutMinted : withoutMinted.replaceAll(token, '<token>');
}
