// What can be told about a GPU from a few file names, without loading a library.
import { existsSync, readdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, dirname, join } from 'node:path';
import { UserError } from '../errors.ts';
import { installPaths } from '../install-paths.ts';
import { deviceTitles, type GpuName } from './names.ts';

export const CUDA_PACKAGE = '@tensorflow/tfjs-node-gpu';

export const requireInstalled = createRequire(installPaths.worker);

function folderOf(file: string): string | null {
  try {
    return dirname(requireInstalled.resolve(file));
  } catch {
    return null;
  }
}

/** Sentences on why the device's software is not here and how to get it, or null if it is. */
function whyNotInstalled(name: GpuName): string | null {
  if (name === 'webgpu') {
    if (process.versions.electron)
      return 'It does not run in the desktop app or its command. Install Earmark from source, where "earmark serve" gives the same window.';
    return folderOf('webgpu')
      ? null
      : 'Its package is not installed. Run "npm ci --ignore-scripts --include=optional".';
  }
  if (process.platform === 'darwin' || process.arch !== 'x64')
    return 'It needs Linux or Windows on x86-64. On the command line, webgpu runs on other machines too.';
  const folder = folderOf(`${CUDA_PACKAGE}/package.json`);
  if (folder && existsSync(join(folder, 'lib'))) return null;
  const setUp = 'TensorFlow is not installed. Run "npm run setup:cuda" in Earmark\'s source folder.';
  return process.versions.electron ? `${setUp} Then "npm run dist -- --cuda" builds an app that includes it.` : setUp;
}

export function refuseIfNotInstalled(name: GpuName): void {
  const reason = whyNotInstalled(name);
  if (reason) throw unusable(name, reason);
}

export function unusable(name: GpuName, reason: string): UserError {
  return new UserError('refused', `${deviceTitles[name]} cannot be used. ${reason}`);
}

/** What a process must start with to find the libraries that `npm run setup:cuda` fetched. */
export function environmentFor(name: GpuName): NodeJS.ProcessEnv {
  const folder = name === 'cuda' && folderOf(`${CUDA_PACKAGE}/package.json`);
  if (!folder) return {};
  const variable = process.platform === 'win32' ? 'PATH' : 'LD_LIBRARY_PATH';
  return { [variable]: [join(folder, 'deps/cuda'), process.env[variable]].filter(Boolean).join(delimiter) };
}

/** /dev/dxg is the GPU under WSL. */
export function hasNvidiaDriver(): boolean {
  const files =
    process.platform === 'win32'
      ? [join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', 'nvcuda.dll')]
      : ['/dev/nvidiactl', '/dev/dxg'];
  return files.some((file) => existsSync(file));
}

/** False where opening the device is sure to be a waste of time. */
export function mayBePresent(name: GpuName): boolean {
  // A server's own display chip has a "card" there, but no node to render on.
  const canRender = () =>
    process.platform !== 'linux' ||
    (existsSync('/dev/dri') && readdirSync('/dev/dri').some((node) => node.startsWith('renderD')));
  return (hasNvidiaDriver() || (name === 'webgpu' && canRender())) && !whyNotInstalled(name);
}
