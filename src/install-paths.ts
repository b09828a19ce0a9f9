import { resolve } from 'node:path';

/** This file and the bundles in dist/ both sit one level below the package, so one rule finds it from either. */
const packageRoot = resolve(import.meta.dirname, '..');

export const installPaths = {
  kernels: resolve(packageRoot, 'dist/kernels.wasm'),
  /** Emscripten's loader, which finds fvad.wasm beside itself. */
  fvad: resolve(packageRoot, 'dist/fvad.mjs'),
  cli: resolve(packageRoot, 'dist/cli.cjs'),
  worker: resolve(packageRoot, 'dist/worker.cjs'),
  /** TensorFlow.js with its WebGPU backend. */
  webgpu: resolve(packageRoot, 'dist/webgpu.cjs'),
  preload: resolve(packageRoot, 'dist/preload.cjs'),
  page: resolve(packageRoot, 'dist/page'),
  notices: resolve(packageRoot, 'dist/THIRD-PARTY-NOTICES.txt'),
  icon: resolve(packageRoot, 'assets/icon.png'),
  demo: resolve(packageRoot, 'assets/demo'),
};
