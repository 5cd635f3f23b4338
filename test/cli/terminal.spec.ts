import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { BINARY, CLEAN_ENV } from '../support/ledger-process';
import { BECAUSE, Cli, describeWithTool, manifestOf } from './cli';

const cli = new Cli();
beforeAll(() => cli.start());

describeWithTool('tmux', 'at a terminal', () => {
  const socket = ['-S', cli.path('tmux'), '-f', '/dev/null'];
  let sessions = 0;
  afterAll(() => void spawnSync('tmux', [...socket, 'kill-server']));

  function open(words: string, variables = '') {
    const name = `s${++sessions}`;
    const env = { ...CLEAN_ENV, ...cli.env, NO_COLOR: '', SHELL: '/bin/sh' };
    const tmux = (...args: string[]) =>
      execFileSync('tmux', [...socket, ...args], { env, encoding: 'utf8' });
    const line = `read _; ${variables} '${process.execPath}' '${BINARY}' ${words}; echo "exit $?"; cat`;
    tmux('new-session', '-d', '-s', name, '-x', '160', '-c', cli.cwd, line);
    // The command waits for Enter, so that the recording misses nothing.
    tmux('pipe-pane', '-t', name, `cat > '${cli.path(name)}'`);
    tmux('send-keys', '-t', name, 'Enter');
    return {
      recording: () => readFileSync(cli.path(name), 'utf8'),
      type: (...keys: string[]) => tmux('send-keys', '-t', name, ...keys),
      async screenWith(wanted: string): Promise<string> {
        for (const deadline = Date.now() + 30_000; ; await setTimeout(50)) {
          const screen = tmux('capture-pane', '-p', '-e', '-t', name);
          if (screen.includes(wanted)) return screen;
          if (Date.now() > deadline) throw new Error(`no "${wanted}" on the screen:\n${screen}`);
        }
      },
    };
  }

  async function dueForReview(plugin: string) {
    const installation_id = await cli.installed(plugin, 'team-a');
    const upgrade = (expected_revision: number, api_write: string[]) =>
      cli.api.upgrade({
        ...BECAUSE,
        installation_id,
        expected_revision,
        manifest: manifestOf(plugin, '2.0.0', { api_write, secrets: true }),
      });
    await upgrade(1, ['tasks']);
    const approval = async () =>
      (await cli.api.getApproval({ installation_id, workspace_id: 'team-a' })).approval;
    return { upgrade, approval, terminal: open(`review ${plugin} team-a --all`) };
  }

  it.each([
    ['yes', ['y', 'Enter'], 0],
    ['enter', ['Enter'], 1],
    ['interrupt', ['C-c'], 1],
    ['end-of-input', ['C-d'], 1],
  ])('shows a review before it asks, and takes %s', async (plugin, keys, code) => {
    const { terminal, approval } = await dueForReview(plugin);
    expect(await terminal.screenWith('[y/N]')).toMatch(
      /\+ write:tasks[^]*\+ secrets \(fenced[^]*carried over: read:tasks/,
    );
    terminal.type(...keys);
    expect(await terminal.screenWith('exit ')).toContain(`exit ${code}`);
    expect((await approval()).requires_review).toBe(code !== 0);
  });

  it('approves nothing if the manifest changes while it asks', async () => {
    const { terminal, approval, upgrade } = await dueForReview('swapped');
    await terminal.screenWith('[y/N]');
    await upgrade(2, ['tasks', 'comments']);
    terminal.type('y', 'Enter');
    expect(await terminal.screenWith('exit 2')).toContain('manifest_digest_mismatch');
    expect((await approval()).revision).toBe(1);
  });

  it('has colour, unless NO_COLOR is set', async () => {
    const check = 'check unknown team-a read:tasks';
    expect(await open(check).screenWith('exit 1')).toContain('\x1b[31mdenied');
    expect(await open(check, 'NO_COLOR=1').screenWith('exit 1')).toMatch(/^denied/m);
  });

  it('draws a progress bar on standard error, and clears it', async () => {
    const terminal = open('backup ledger.jsonl --json > result');
    expect((await terminal.screenWith('exit 0')).trim()).toBe('exit 0');
    expect(terminal.recording()).toMatch(/Copying \[[#.]+\] \d+%/);
    expect(JSON.parse(readFileSync(cli.path('result'), 'utf8')).file).toBe('ledger.jsonl');
  });
});
