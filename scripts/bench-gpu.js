// Packs the GPU benchmark with all that it needs, for a Linux machine that has a GPU and no network.
import { chmodSync, cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { installAndBuild, root, run } from './lib/setup.js';

const MOST_BYTES = 55e6;
const NAME = 'earmark-gpu-bench';

if (process.platform !== 'linux') {
  console.error("The pack holds this machine's Node and native packages, so it has to be made on Linux.");
  process.exit(2);
}
installAndBuild();

const { arch } = process;
// The demo's planted faults all come earlier in the alphabet.
const speech = readdirSync(join(root, 'assets/demo/allison'))
  .filter((name) => /^[d-z].*\.flac$/.test(name))
  .slice(0, 20);
const files = [
  ...readdirSync(join(root, 'dist')).flatMap((name) =>
    /^(?!electron|preload).*\.(cjs|wasm)$/.test(name) ? `dist/${name}` : [],
  ),
  'LICENSE',
  'assets/demo/README.md',
  ...speech.map((name) => `assets/demo/allison/${name}`),
  ...['@duckdb/node-bindings', `@duckdb/node-bindings-linux-${arch}`, 'detect-libc'].map(
    (name) => `node_modules/${name}`,
  ),
  ...['@node-rs/crc32', `@node-rs/crc32-linux-${arch}-gnu`].map((name) => `node_modules/${name}`),
  ...['package.json', 'index.js', 'LICENSE.md', `dist/linux-${arch}`].map((name) => `node_modules/webgpu/${name}`),
];

const work = mkdtempSync(join(tmpdir(), 'earmark-pack-'));
const pack = join(work, NAME);
const archive = resolve(process.argv[2] ?? join(root, 'release', `${NAME}.tar.xz`));
try {
  for (const file of files) cpSync(join(root, file), join(pack, file), { recursive: true, dereference: true });
  cpSync(process.execPath, join(pack, 'node'));
  cpSync(join(root, 'test/bench/gpu_peer.py'), join(pack, 'gpu_peer.py'));
  cpSync(join(root, 'test/bench/gpu-run.sh'), join(pack, 'run'));
  chmodSync(join(pack, 'run'), 0o755);
  // Compute nodes often have the card's Vulkan driver, but not the loader.
  const loaders = ['x86_64-linux-gnu', 'aarch64-linux-gnu', 'chromium'].map(
    (each) => `/usr/lib/${each}/libvulkan.so.1`,
  );
  const loader = loaders.find((path) => existsSync(path));
  if (loader) cpSync(loader, join(pack, 'lib/libvulkan.so.1'), { dereference: true });

  const { build } = await import('esbuild');
  await build({
    entryPoints: [join(root, 'test/bench/gpu.js')],
    outfile: join(pack, 'dist/bench.cjs'),
    bundle: true,
    platform: 'node',
    define: { 'import.meta.dirname': '__dirname' },
    external: ['webgpu', 'node-av', 'onnxruntime-node', '@duckdb/node-bindings', '@node-rs/crc32'],
    logLevel: 'warning',
  });

  console.error('Compressing, which takes a minute or two…');
  mkdirSync(resolve(archive, '..'), { recursive: true });
  const xz = `xz ${arch === 'x64' ? '--x86 ' : ''}--lzma2=preset=6`;
  if (!run('tar', ['-C', work, '--owner=0', '--group=0', '-I', xz, '-cf', archive, NAME])) process.exitCode = 2;
} finally {
  rmSync(work, { recursive: true });
}
if (!process.exitCode) {
  const { size } = statSync(archive);
  console.log(`${archive}: ${(size / 1e6).toFixed(1)} MB. On the GPU machine: tar xf ${NAME}.tar.xz && ${NAME}/run`);
  if (size >= MOST_BYTES) {
    console.error(`That is over the limit of ${MOST_BYTES / 1e6} MB.`);
    process.exitCode = 1;
  }
}
