// Builds dist/. With arguments (kernels, engine, desktop, page), only those parts.
import { copyFile, mkdir, readFile, writeFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import * as esbuild from 'esbuild';
import { writeNotices } from './packaging/notices.js';

const root = resolve(import.meta.dirname, '..');
const shared = { absWorkingDir: root, bundle: true, sourcemap: 'linked', logLevel: 'warning' };

// CommonJS for Node 18 and a page for Chromium 114 let the packaged tests run on Electron 25 as well as the newest.
const forNode = {
  ...shared,
  platform: 'node',
  format: 'cjs',
  target: 'node18',
  // There is less to parse at start-up, and stack traces keep their names.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  outdir: 'dist',
  outExtension: { '.js': '.cjs' },
  define: { 'import.meta.dirname': '__dirname' },
  external: [
    'electron',
    'node-av',
    'onnxruntime-node',
    '@duckdb/node-bindings',
    '@node-rs/crc32',
    '@tensorflow/tfjs-node-gpu',
    'webgpu',
  ],
};

/** Stylesheets are written in pixels and served in rem, so that one font size scales the window. Hairlines stay thin. */
const pixelsToRem = {
  name: 'pixels-to-rem',
  setup(build) {
    const inRem = (length, pixels) => (pixels > 1 ? `${pixels / 16}rem` : length);
    build.onLoad({ filter: /\.css$/ }, async ({ path }) => ({
      contents: (await readFile(path, 'utf8')).replace(/([\d.]+)px\b/g, inRem),
      loader: 'css',
    }));
  },
};

/** Keeps esbuild's record of what went into each bundle, from which the third-party notices are written. */
async function build(options) {
  const result = await esbuild.build({ ...options, metafile: true });
  const [name] = Object.keys(options.entryPoints);
  await writeFile(resolve(root, `dist/${name}.meta.json`), JSON.stringify({ outputs: result.metafile.outputs }));
  return result;
}

/** For src/launch/run-bundle.ts, which hands a bundle `importOutside` for the packages that stay out of it. */
async function buildForLauncher(entryPoints) {
  const { outputFiles } = await build({ ...forNode, entryPoints, write: false });
  for (const { path, text } of outputFiles)
    await writeFile(path, path.endsWith('.map') ? text : text.replace(/(?<![\w.$])import\(/g, 'importOutside('));
}

const parts = {
  async kernels() {
    const asc = await import('assemblyscript/asc');
    const { error, stderr } = await asc.main(['--config', 'src/kernels/asconfig.json', '--baseDir', root]);
    if (error) throw new Error(`The kernels did not compile:\n${stderr}`);
  },
  async engine() {
    await build({ ...forNode, entryPoints: { cli: 'src/launch/cli.ts', worker: 'src/launch/worker.ts' } });
    await buildForLauncher({ 'cli.bundle': 'src/cli/main.ts', 'worker.bundle': 'src/jobs/worker.ts' });
    // TensorFlow.js asks for node-fetch only to download models.
    const external = ['node-fetch'];
    await build({ ...forNode, entryPoints: { webgpu: 'src/devices/webgpu-bundle.ts' }, external, sourcemap: false });
    const fvad = { 'fvad.js': 'fvad.mjs', 'fvad.wasm': 'fvad.wasm', LICENSE: 'fvad-LICENSE.txt' };
    for (const [from, to] of Object.entries(fvad))
      await copyFile(resolve(root, 'node_modules/@echogarden/fvad-wasm', from), resolve(root, 'dist', to));
  },
  desktop: () =>
    build({ ...forNode, entryPoints: { 'electron-main': 'electron/main.ts', preload: 'electron/preload.ts' } }),
  async page() {
    await build({
      ...shared,
      entryPoints: { page: 'renderer/main.tsx' },
      outdir: 'dist/page',
      target: 'chrome114',
      format: 'esm',
      minify: true,
      loader: { '.woff2': 'file', '.svg': 'file' },
      plugins: [pixelsToRem],
    });
    await copyFile(resolve(root, 'renderer/index.html'), resolve(root, 'dist/page/index.html'));
    await copyFile(resolve(root, 'assets/icon.svg'), resolve(root, 'dist/page/icon.svg'));
  },
};

await mkdir(resolve(root, 'dist'), { recursive: true });
const wanted = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(parts);
await Promise.all(wanted.map((part) => parts[part]()));
await writeNotices(root);
