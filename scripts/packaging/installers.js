// Runs electron-builder for this system on the build that is in dist/.
import { cp, readdir, readFile, rename, lstat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { FuseV1Options, FuseVersion } from '@electron/fuses';
import { build, Platform } from 'electron-builder';
import { root } from '../lib/setup.js';
import { copyNativePackages } from './native-packages.js';
import { writeNotices } from './notices.js';

/** Workers and the `earmark` command run the app as Node, so that fuse stays on. */
function fusesFor(electronVersion) {
  return {
    version: FuseVersion.V1,
    [FuseV1Options.RunAsNode]: true,
    [FuseV1Options.EnableNodeOptionsEnvironmentVariable]: false,
    [FuseV1Options.EnableNodeCliInspectArguments]: false,
    // The Electron 25 of the offline tests has no such fuse.
    ...(parseInt(electronVersion) > 25 && { [FuseV1Options.GrantFileProtocolExtraPrivileges]: false }),
  };
}

/** An unpacked Electron that is named in the environment replaces the download, as it does for `npm start`. */
async function ownElectron() {
  const electronDist = process.env.ELECTRON_OVERRIDE_DIST_PATH;
  if (!electronDist) return {};
  return { electronDist, electronVersion: /[\d.]+/.exec(await readFile(join(electronDist, 'version'), 'utf8'))[0] };
}

async function bytesIn(folder) {
  const entries = await Promise.all((await readdir(folder, { recursive: true })).map((at) => lstat(join(folder, at))));
  return entries.reduce((sum, entry) => sum + (entry.isFile() ? entry.size : 0), 0);
}

/** With no `targets`, those of electron-builder.yml. Returns the installers, and the unpacked app's folder and size. */
export async function buildInstallers({ targets = [], out = 'release', cuda = false }) {
  let unpacked;

  async function afterPack(context) {
    const { appOutDir, packager } = context;
    const appFolder = join(packager.getResourcesDir(appOutDir), 'app');
    await writeNotices(appFolder, await copyNativePackages(appFolder, { cuda }));
    // The `electronFuses` setting would apply later, to what is by then the script below.
    await packager.addElectronFuses(context, fusesFor(packager.info.framework.version));
    if (process.platform === 'linux') {
      // The deb links this name into /usr/bin and the AppImage starts it, so it becomes the command.
      await rename(join(appOutDir, 'earmark'), join(appOutDir, 'earmark-desktop'));
      await cp(join(root, 'electron/installer/linux/earmark'), join(appOutDir, 'earmark'));
    }
    unpacked = appOutDir;
  }

  process.env.CUSTOM_FPM_PATH ??= join(import.meta.dirname, 'fpm-on-dpkg.js');
  const files = await build({
    projectDir: root,
    targets: Platform.current().createTarget(targets.length > 0 ? targets : null),
    publish: 'never',
    config: {
      ...(await ownElectron()),
      directories: { output: resolve(root, out) },
      // electron-builder insists on a home page for a deb.
      extraMetadata: { homepage: process.env.EARMARK_HOMEPAGE ?? '' },
      // This tells it to leave node_modules to `afterPack`.
      beforeBuild: () => false,
      afterPack,
    },
  });
  return { installers: files.filter((file) => !file.endsWith('.blockmap')), unpacked, bytes: await bytesIn(unpacked) };
}
