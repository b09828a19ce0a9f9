// The files of node_modules that an installer carries. All else that the app runs is bundled into dist/.
import { existsSync, readFileSync } from 'node:fs';
import { cp, readdir } from 'node:fs/promises';
import { basename, dirname, join, relative, sep } from 'node:path';
import { root } from '../lib/setup.js';

const { platform, arch } = process;
const system = `${platform}-${arch}`;
const abi = { linux: '-gnu', darwin: '', win32: '-msvc' }[platform];

/** Each package, and what is loaded of it, by the path inside it. */
const always = {
  '@duckdb/node-bindings': /^duckdb\.js$/,
  [`@duckdb/node-bindings-${system}`]: /\.(node|so|dylib|dll)$/,
  '@node-rs/crc32': /^index\.js$/,
  [`@node-rs/crc32-${system}${abi}`]: /\.node$/,
  'node-av': /^dist\/(lib|constants|utils)\/.*\.js$/,
  [`@seydx/node-av-${system}${platform === 'win32' ? abi : ''}`]: /\.(node|dll)$/,
  'onnxruntime-common': /^dist\/cjs\/.*\.js(on)?$/,
  // Left out: CUDA and TensorRT, which its install script may have fetched, and macOS's second copy of the library.
  'onnxruntime-node': new RegExp(
    String.raw`^dist/.*\.js$|^bin/napi-v\d+/${platform}/${arch}/(?!.*_providers_|.*\.\d+\.\d+\.dylib$)`,
  ),
};

const TENSORFLOW = 'node_modules/@tensorflow/tfjs-node-gpu';

/** Where Node finds `name` from the package in `folder`. */
function locate(name, folder) {
  const candidate = join(folder, 'node_modules', name);
  if (existsSync(join(root, candidate))) return candidate;
  if (folder === '.') throw new Error(`${name} is not installed. Run npm ci.`);
  return locate(name, dirname(folder));
}

function withDependencies(folder, found = new Set()) {
  if (found.has(folder)) return found;
  found.add(folder);
  const { dependencies = {} } = JSON.parse(readFileSync(join(root, folder, 'package.json'), 'utf8'));
  for (const name of Object.keys(dependencies))
    if (!/^@types\/|\/types$/.test(name)) withDependencies(locate(name, folder), found);
  return found;
}

function tensorflowPackages() {
  const found = withDependencies(join(TENSORFLOW));
  // TensorFlow.js's build for Node loads this without declaring it.
  const [binding, ...others] = withDependencies(locate('long', locate('@tensorflow/tfjs', join(TENSORFLOW))), found);
  const loadedOf = (folder) => (basename(dirname(folder)) === '@tensorflow' ? /^dist\/[^/]*\.node\.js$/ : /\.js(on)?$/);
  return [
    [binding, /^dist\/.*(?<!_test)\.js$|^lib\/|^deps\/(?!include\/)/],
    // Polyfills for browsers, which the build for Node never loads.
    ...others.filter((folder) => basename(folder) !== 'core-js').map((folder) => [folder, loadedOf(folder)]),
  ];
}

export const hasTensorflowBinding = () => existsSync(join(root, TENSORFLOW, 'lib'));

/** Returns the packages' folders, relative to the repository and to `appFolder` alike. */
export async function copyNativePackages(appFolder, { cuda }) {
  const packages = [
    ...Object.entries(always).map(([name, loaded]) => [locate(name, '.'), loaded]),
    ...(cuda ? tensorflowPackages() : []),
  ];
  for (const [folder, loaded] of packages) {
    for (const entry of await readdir(join(root, folder), { recursive: true, withFileTypes: true })) {
      const file = join(entry.parentPath, entry.name);
      const inside = relative(join(root, folder), file).replaceAll(sep, '/');
      if (entry.isDirectory() || inside.startsWith('node_modules/')) continue;
      if (inside === 'package.json' || loaded.test(inside))
        await cp(file, join(appFolder, folder, inside), { verbatimSymlinks: true });
    }
  }
  return packages.map(([folder]) => folder);
}
