// The packaged app that the `electron` project tests, on each system. The default export is Playwright's global set-up.
import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { flipFuses, FuseV1Options, FuseVersion, getCurrentFuseWire } from '@electron/fuses';

const { env, platform } = process;

const layouts = {
  linux: { executable: 'earmark-desktop', command: 'earmark', resources: 'resources' },
  darwin: {
    executable: 'Contents/MacOS/Earmark',
    command: 'Contents/Resources/bin/earmark',
    resources: 'Contents/Resources',
  },
  win32: { executable: 'Earmark.exe', command: 'resources/bin/earmark.cmd', resources: 'resources' },
};

const APP_IN_COPY = platform === 'darwin' ? 'Earmark.app' : 'opt/Earmark';

/** The path of a part of the copy under test: its `executable`, its `command` or its `resources`. */
export function packaged(part) {
  if (!env.EARMARK_APP_COPY) throw new Error('Set EARMARK_PACKAGED_APP to a deb, or to the folder of a packaged app.');
  return join(env.EARMARK_APP_COPY, APP_IN_COPY, layouts[platform][part]);
}

/** Copies the app out of the checkout, to a path with spaces and accents, and lets Playwright's debugger in. */
export default async function copyPackagedApp() {
  const source = env.EARMARK_PACKAGED_APP;
  if (!source) return;
  const copy = (env.EARMARK_APP_COPY = realpathSync.native(mkdtempSync(join(tmpdir(), 'Logiciels installés '))));
  chmodSync(copy, 0o755);
  if (source.endsWith('.deb')) execFileSync('dpkg-deb', ['--extract', source, copy]);
  else cpSync(source, join(copy, APP_IN_COPY), { recursive: true, verbatimSymlinks: true });

  const fused = platform === 'darwin' ? join(copy, APP_IN_COPY) : packaged('executable');
  env.EARMARK_SHIPPED_FUSES = JSON.stringify(await getCurrentFuseWire(fused));
  await flipFuses(fused, {
    version: FuseVersion.V1,
    resetAdHocDarwinSignature: platform === 'darwin',
    [FuseV1Options.EnableNodeCliInspectArguments]: true,
  });
  return () => rmSync(copy, { recursive: true, maxRetries: 5 });
}
