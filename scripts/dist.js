// Builds this system's installers: npm run dist -- [deb | AppImage | dmg | nsis | dir]... [--cuda] [--out DIR]
import { statSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { installAndBuild } from './lib/setup.js';
import { hasTensorflowBinding } from './packaging/native-packages.js';

const { values: options, positionals: targets } = parseArgs({
  options: { cuda: { type: 'boolean' }, out: { type: 'string' } },
  allowPositionals: true,
});

installAndBuild();
if (options.cuda && !hasTensorflowBinding()) {
  console.error("--cuda needs TensorFlow's binding, which is not installed. Run npm run setup:cuda first.");
  process.exit(2);
}

// electron-builder may have been installed only just now.
const { buildInstallers } = await import('./packaging/installers.js');
const { installers, unpacked, bytes } = await buildInstallers({ ...options, targets });
for (const [path, size] of [[unpacked, bytes], ...installers.map((file) => [file, statSync(file).size])])
  console.log(`${(size / 1e6).toFixed(0).padStart(5)} MB  ${path}`);
