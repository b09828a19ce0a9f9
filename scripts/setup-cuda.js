// Fetches what `--device cuda` needs besides NVIDIA's driver, all into tfjs-node-gpu's folder. What is there is kept.
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { installAndBuild, root, run } from './lib/setup.js';

/** TensorFlow 2.9 ignores the GPU unless it can load every one of these. */
const CUDA_WHEELS = [
  'nvidia-cuda-runtime-cu11==11.8.*',
  'nvidia-cublas-cu11==11.11.*',
  'nvidia-cufft-cu11==10.9.*',
  'nvidia-curand-cu11==10.3.*',
  'nvidia-cusolver-cu11==11.4.*',
  'nvidia-cusparse-cu11==11.7.*',
  'nvidia-cudnn-cu11==8.9.*',
];

function fail(message) {
  console.error(message);
  process.exit(2);
}

if (process.platform === 'darwin' || process.arch !== 'x64')
  fail('CUDA needs Linux or Windows on x86-64. Here, "--device webgpu" works without any set-up.');

const binding = join(root, 'node_modules/@tensorflow/tfjs-node-gpu');
// npm removes an optional package whose install script fails.
if (!existsSync(binding)) rmSync(join(root, 'node_modules/.earmark-installed'), { force: true });
installAndBuild();

if (!existsSync(join(binding, 'lib'))) {
  const ran = run(process.execPath, ['scripts/install.js', 'gpu', 'download'], { cwd: binding });
  if (!ran || !existsSync(join(binding, 'lib'))) {
    rmSync(join(binding, 'lib'), { recursive: true, force: true });
    fail(
      'TensorFlow could not be installed. It needs the network, and a C++ compiler if there is no prebuilt binding.',
    );
  }
}
// The tests need no more than that.
if (process.argv.includes('--tensorflow-only')) process.exit();

const libraries = join(binding, 'deps/cuda');
if (!existsSync(libraries)) {
  const [wheels, draft] = [`${libraries}-wheels`, `${libraries}-draft`];
  for (const folder of [wheels, draft]) rmSync(folder, { recursive: true, force: true });
  const pip = ['-m', 'pip', 'install', '--no-deps', '--no-cache-dir', '--only-binary=:all:', '--target', wheels];
  if (!run(process.platform === 'win32' ? 'python' : 'python3', [...pip, ...CUDA_WHEELS]))
    fail("NVIDIA's libraries could not be fetched. That needs the network, and Python with pip.");
  mkdirSync(draft);
  for (const file of readdirSync(wheels, { recursive: true })) {
    if (/\.(so[.\d]*|dll)$/.test(file)) renameSync(join(wheels, file), join(draft, basename(file)));
    else if (/license\.txt$/i.test(file)) renameSync(join(wheels, file), join(draft, file.replace(/[\\/]/g, '-')));
  }
  rmSync(wheels, { recursive: true });
  renameSync(draft, libraries);
}

const demo = join(root, 'assets/demo/allison/activated.flac');
const trial = ['features', demo, '--recipe', 'kaldi-fbank', '--device', 'cuda', '-o', join(binding, 'deps/trial.npy')];
console.error('Trying it on one clip…');
const works = run(process.execPath, ['dist/cli.cjs', ...trial]);
rmSync(trial.at(-1), { force: true });
if (!works) fail('Everything is installed, but CUDA does not run on this machine.');
console.error('CUDA is ready.');
