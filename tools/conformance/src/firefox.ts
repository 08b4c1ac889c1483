/** Headless Firefox, for tests. Playwright drives only its own build, so the page posts its result back. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import type { TestContext } from 'vitest';
import { type Browser, requireProgram, type Site, serveSite } from './site.js';

const REPORT = `
  const outcome = await import('/main.js').then(
    (module) => ({ value: module.default }),
    (error) => ({ error: String(error) }),
  );
  await fetch('/outcome', { method: 'POST', body: JSON.stringify(outcome) });`;

/** A new profile calls its maker's services. With no name resolved, it reaches only the test's own server. */
const PREFERENCES = 'user_pref("network.dns.disabled", true);\nuser_pref("network.proxy.type", 0);\n';

interface Outcome {
  readonly value?: unknown;
  readonly error?: string;
}

export async function launchFirefox(executable: string, url: string): Promise<Browser> {
  const profile = await mkdtemp(join(tmpdir(), 'visionops-firefox-'));
  await writeFile(join(profile, 'user.js'), PREFERENCES);
  const browser = spawn(executable, ['--headless', '--no-remote', '--profile', profile, url], {
    stdio: 'ignore',
  });
  const kill = (): boolean => browser.kill();
  process.on('exit', kill);
  const ended = once(browser, 'exit').finally(() => process.off('exit', kill));
  const close = async (): Promise<void> => {
    kill();
    await ended;
    await rm(profile, { recursive: true, maxRetries: 5 });
  };
  return { ended, close };
}

/** As `inChromium`, for a default export that is JSON. */
export async function inFirefox(context: TestContext, script: string, site: Site = {}): Promise<unknown> {
  const executable = requireProgram(context, 'firefox-esr');
  let settle: (outcome: unknown) => void;
  const posted = new Promise((resolve) => {
    settle = resolve;
  });
  const page = '<script type="module" src="/report.js"></script>';
  const { url, close } = await serveSite(
    { '/': page, '/report.js': REPORT, '/main.js': script },
    {
      ...site,
      async answer(request) {
        if (request.url !== '/outcome') return site.answer?.(request);
        settle(await json(request));
        return { body: '' };
      },
    },
  );
  const browser = await launchFirefox(executable, url);
  const ended = browser.ended.then(() => ({ error: 'Firefox has ended' }));
  context.onTestFinished(() => browser.close().finally(close));
  const { value, error } = (await Promise.race([posted, ended])) as Outcome;
  if (error) throw new Error(error);
  return value;
}
