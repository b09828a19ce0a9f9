// The GPU benchmark, which scripts/bench-gpu.js bundles and packs: parity with the SIMD path, then the kernel and a whole
// export beside torchaudio. It exits with 1 if a device's features differ, and with 2 if there is no GPU.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { loadClip } from '../../src/audio/decode.ts';
import { encodeAudio } from '../../src/audio/encode.ts';
import { probeGpu } from '../../src/devices/gpu-workers.ts';
import { describeDevice, gpuNames } from '../../src/devices/names.ts';
import { queueOn } from '../../src/devices/open.ts';
import { environmentFor } from '../../src/devices/presence.ts';
import { ByteSink } from '../../src/export/byte-sink.ts';
import { featurePresets } from '../../src/features/presets.ts';
import { differenceOf } from '../../src/features/tolerance.ts';
import { seededRandom } from '../../src/random.ts';
import { parseRecipe } from '../../src/recipes/parse.ts';
import { featuresOf, queueFeatures } from '../../src/recipes/prepare.ts';
import { presets } from '../../src/recipes/presets.ts';

const pack = resolve(import.meta.dirname, '..');
const RATE = 16_000;
const KERNEL_MS = 2000;
const logMel = { extends: 'kaldi-fbank', features: featurePresets['log-mel'] };
const isTrial = process.env.EARMARK_SOFTWARE_GPU === '1';
const rounds = isTrial ? 1 : 3;

async function speechAt(rate) {
  const folder = join(pack, 'assets/demo/allison');
  const clips = [];
  for (const name of readdirSync(folder).sort()) {
    const { samples } = await loadClip({ path: join(folder, name), startSeconds: 0, durationSeconds: null }, rate);
    clips.push(Array.from(samples));
  }
  return Float32Array.from(clips.flat());
}

/** Clips of 2 to 16 s. */
function* cut(speech, seconds) {
  const random = seededRandom(0, 0, 'corpus', 'bench');
  for (let left = seconds * RATE; left > 0;) {
    const length = Math.floor((2 + 14 * random()) * RATE);
    const start = Math.floor(random() * (speech.length - length));
    yield speech.subarray(start, start + length);
    left -= length;
  }
}

async function parityOf(queue) {
  const rows = [];
  for (const recipe of Object.keys(presets).map((name) => parseRecipe({ extends: name }))) {
    if (!recipe.features) continue;
    const rate = recipe.audio.sampleRateHz;
    const speech = (await speechAt(rate)).subarray(0, (isTrial ? 1 : 120) * rate);
    const spectra = await queueFeatures(queue, recipe, speech);
    await queue.waitFor(spectra);
    for (const key of ['features', 'secondFeatures'].filter((each) => recipe[each])) {
      const actual = featuresOf(recipe, spectra)[key].data.slice();
      const name = key === 'features' ? recipe.name : `${recipe.name}, second`;
      rows.push({ recipe: name, ...differenceOf(actual, featuresOf(recipe, speech)[key].data) });
    }
    await queue.release();
  }
  return rows;
}

/** In a process of its own, since one holds only one backend. The time is from samples to features, both in main memory. */
async function inOneProcess(device) {
  const queue = device === 'cpu' ? null : await queueOn(device);
  const parity = queue ? await parityOf(queue) : [];
  const recipe = parseRecipe(logMel);
  const clips = [...cut(await speechAt(RATE), isTrial ? 5 : 1200)];
  async function pass() {
    const sources = [];
    for (const samples of clips) sources.push(queue ? await queueFeatures(queue, recipe, samples) : samples);
    for (const source of sources) {
      await queue?.waitFor(source);
      featuresOf(recipe, source);
    }
    queue?.forgetSpectra();
    return clips.reduce((sum, { length }) => sum + length / RATE, 0);
  }
  await pass();
  const startedMs = performance.now();
  let seconds = 0;
  while (performance.now() - startedMs < KERNEL_MS) seconds += await pass();
  const kernel = (1000 * seconds) / (performance.now() - startedMs);
  await queue?.release();
  const leaked = queue?.gpu.tf.memory().numTensors ?? 0;
  process.stdout.write(JSON.stringify({ adapter: queue?.gpu.adapter, parity, leaked, kernel }), () => process.exit());
}

async function writeCorpus(folder, hours) {
  mkdirSync(folder);
  const sink = new ByteSink();
  const lines = [];
  let seconds = 0;
  for (const samples of cut(await speechAt(RATE), hours * 3600)) {
    sink.length = 0;
    sink.append(await encodeAudio(samples, RATE, 'wav'));
    writeFileSync(join(folder, `${lines.length}.wav`), sink.buffer.subarray(0, sink.length));
    lines.push(JSON.stringify({ audio_filepath: `${lines.length}.wav`, text: 'the quick brown fox' }));
    seconds += samples.length / RATE;
  }
  writeFileSync(join(folder, 'manifest.jsonl'), `${lines.join('\n')}\n`);
  return seconds;
}

/** The best of the rounds, from starting the process to its exit, on a dataset that it has not met. */
function exportSeconds(work, device) {
  const [out, home, recipe] = ['out', 'home', 'log-mel.json'].map((name) => join(work, name));
  writeFileSync(recipe, JSON.stringify(logMel));
  const args = [join(work, 'source/manifest.jsonl'), '--format', 'tfrecord', '--recipe', recipe, '--device', device];
  const times = Array.from({ length: rounds }, () => {
    const startedMs = performance.now();
    execFileSync(process.execPath, [join(pack, 'dist/cli.cjs'), 'export', ...args, '-o', out], {
      env: { ...process.env, EARMARK_HOME: home },
      stdio: 'pipe',
    });
    const seconds = (performance.now() - startedMs) / 1000;
    const report = JSON.parse(readFileSync(join(out, 'earmark-report.json'), 'utf8'));
    if (report.device !== device) throw new Error(`The export ran on ${report.device}, not ${device}.`);
    for (const folder of [out, home]) rmSync(folder, { recursive: true });
    return seconds;
  });
  return Math.min(...times);
}

function runPeer(work) {
  const args = [join(pack, 'gpu_peer.py'), join(work, 'source/manifest.jsonl'), join(work, 'peer.bin'), `${rounds}`];
  const { status, stdout, stderr, error } = spawnSync(process.env.EARMARK_PYTHON ?? 'python3', args, {
    encoding: 'utf8',
  });
  if (status === 0) return JSON.parse(stdout);
  console.log(`torchaudio was not timed: ${error?.message ?? stderr.trim().split('\n').at(-1)}`);
  return null;
}

async function benchmark({ hours = isTrial ? 0.004 : 20, json }) {
  const machine = `${availableParallelism()} cores of ${cpus()[0].model}`;
  console.log(machine);
  const devices = ['cpu'];
  for (const name of gpuNames) {
    const { available, detail } = await probeGpu(name);
    console.log(`${name}: ${detail}`);
    if (available) devices.push(name);
  }
  if (devices.length === 1) return 2;

  const work = mkdtempSync(join(tmpdir(), 'earmark-gpu-bench-'));
  const results = [];
  let isWrong = false;
  try {
    const seconds = await writeCorpus(join(work, 'source'), Number(hours));
    for (const device of devices) {
      const env = { ...process.env, ...(device !== 'cpu' && environmentFor(device)) };
      const own = JSON.parse(execFileSync(process.execPath, [process.argv[1], '--only', device], { env }));
      const name = `Earmark, ${describeDevice({ device, ...own })}`;
      if (own.adapter) console.log(`\n${name} against the SIMD path; ${own.leaked} tensors leaked`);
      for (const { recipe, mean, outliers, isTolerable } of own.parity) {
        const errors = `mean error ${mean.toExponential(1)}, ${(100 * outliers).toFixed(3)}% beyond 1e-3`;
        console.log(`  ${isTolerable ? 'ok   ' : 'WRONG'} ${recipe.padEnd(20)} ${errors}`);
      }
      isWrong ||= own.leaked > 0 || own.parity.some(({ isTolerable }) => !isTolerable);
      results.push({ name, ...own, export: seconds / exportSeconds(work, device) });
    }
    results.push(...[runPeer(work) ?? []].flat());
  } finally {
    rmSync(work, { recursive: true });
  }

  const figure = (value) => `${value.toLocaleString('en', { maximumSignificantDigits: 3 })}x`.padStart(12);
  console.log(`\n80-band log-mel, in multiples of real time. The export is of ${hours} h of 16 kHz WAV.`);
  console.log(`${'Kernel'.padStart(12)}${'Export'.padStart(12)}`);
  for (const row of results) console.log(`${figure(row.kernel)}${figure(row.export)}  ${row.name}`);
  const isSoftware = results.some(({ adapter }) => adapter?.software);
  if (isSoftware) console.log('\nSOFTWARE: this run shows that the benchmark works, and says nothing of any GPU.');
  if (json) writeFileSync(json, JSON.stringify({ machine, hours: Number(hours), isSoftware, results }, null, 2));
  return isWrong ? 1 : 0;
}

const text = { type: 'string' };
const { values } = parseArgs({ options: { hours: text, json: text, only: text } });
if (values.only) inOneProcess(values.only);
else benchmark(values).then((status) => (process.exitCode = status));
