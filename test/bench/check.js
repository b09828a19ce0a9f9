// Checking transcripts: its speed beside the same model in PyTorch, and what it finds beside a ranking by word error
// rate. EARMARK_CHECK_CORPUS names a NeMo manifest of English speech with true transcripts. Without it the demo serves,
// whose speaker the scoring was tuned on.
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, dirname, join, resolve } from 'node:path';
import { build } from 'esbuild';

const root = resolve(import.meta.dirname, '../..');
const MODEL = 'facebook/wav2vec2-base-960h';
const SPOILT_PER_KIND = 10;
/** Those of a group are planted together, in 5% of the clips. */
const groups = [
  ['swapped', 'truncated', 'wrong word'],
  ['similar word', 'missing word', 'extra word'],
];

/** The status is 1 for a corpus with a bad row, which the demo has. */
function output(program, args, env) {
  const { status, stdout, stderr } = spawnSync(program, args, { env, encoding: 'utf8', maxBuffer: 1e9 });
  if (status !== 0 && !(status === 1 && stdout)) throw new Error(`${args.join(' ')} failed:\n${stderr}`);
  return stdout;
}
const linesOf = (text) => text.split('\n').filter(Boolean).map(JSON.parse);

export async function benchCheck({ python, workDir }) {
  const env = { ...process.env, EARMARK_HOME: join(workDir, 'home') };
  const earmark = (...args) => linesOf(output(process.execPath, [join(root, 'dist/cli.cjs'), ...args, '--json'], env));
  const manifest = join(workDir, 'manifest.jsonl');
  const write = (clips) =>
    writeFileSync(manifest, clips.map(({ audio, text }) => JSON.stringify({ audio_filepath: audio, text })).join('\n'));

  const corpus = process.env.EARMARK_CHECK_CORPUS ?? join(root, 'assets/demo/manifest.jsonl');
  const name = basename(dirname(resolve(corpus)));
  const where = process.env.EARMARK_CHECK_CORPUS ? '' : 'speaker=allison finding!=error finding!=warning';
  const clips = earmark('ls', corpus, '--where', `-is:broken -is:untranscribed ${where}`);
  const seconds = clips.reduce((sum, { duration }) => sum + duration, 0);

  // The model is fetched and converted before the clock starts.
  earmark('check', corpus, '--model', MODEL, '--download', '--where', 'duration<0');
  const secondsFor = (some, project) => {
    write(some);
    const startedMs = performance.now();
    earmark('check', manifest, '--model', MODEL, ...project);
    return (performance.now() - startedMs) / 1000;
  };
  // The peer is timed once its model has loaded, so what a check of one clip takes is left out here.
  const startUp = secondsFor(clips.slice(0, 1), ['--project', join(workDir, 'one-clip')]);
  const speed = (seconds - clips[0].duration) / (secondsFor(clips, []) - startUp);
  // Without -P, Transformers would import the kernels.py that lies beside the script.
  const peers = JSON.parse(output(python, ['-P', join(import.meta.dirname, 'check_peer.py'), MODEL, manifest]));
  const rows = Object.entries(peers).map(([peerName, peerSeconds]) => ({
    name: `Check ${clips.length} transcripts (${name}), after start-up`,
    unit: 'h of audio per h',
    earmark: speed,
    peerName,
    peer: seconds / peerSeconds,
  }));

  const outfile = join(workDir, 'corruptions.cjs');
  await build({
    entryPoints: [join(import.meta.dirname, 'check-corruptions.js')],
    outfile,
    bundle: true,
    platform: 'node',
  });
  const { corrupter, shareFound, seededRandom, errorRate } = createRequire(import.meta.url)(outfile);
  const spoil = corrupter(
    clips.map(({ text }) => text),
    seededRandom('spoil'),
  );
  const variantsOf = (text, kind) => Array.from({ length: SPOILT_PER_KIND }, () => spoil(text, kind)).filter(Boolean);
  const spoilt = groups.flat().map((kind) => [kind, clips.map(({ text }) => variantsOf(text, kind))]);

  // The model has heard these files, so every variant is scored from the cache.
  write(
    clips.flatMap(({ audio, text }, index) =>
      [text, ...spoilt.flatMap(([, each]) => each[index])].map((text) => ({ audio, text })),
    ),
  );
  const audioOf = new Map(earmark('ls', manifest).map(({ id, audio }) => [id, audio]));
  const checked = new Map(earmark('check', manifest).map((line) => [`${audioOf.get(line.id)}\n${line.text}`, line]));
  const found = (scoreOf, kinds) => {
    const score = (index, text) => scoreOf(checked.get(`${clips[index].audio}\n${text}`));
    const scores = spoilt.map(([kind, each]) => [
      kind,
      each.map((texts, index) => texts.map((text) => score(index, text))),
    ]);
    const clean = clips.map(({ text }, index) => score(index, text));
    return shareFound(clean, Object.fromEntries(scores), kinds, seededRandom('plant'));
  };
  for (const kinds of groups) {
    const [byDoubt, byErrors] = [({ score }) => score, ({ text, heard }) => errorRate(text, heard).rate].map((each) =>
      found(each, kinds),
    );
    for (const kind of kinds)
      rows.push({
        name: `Transcripts found in the worst tenth (${name}): ${kind}`,
        unit: '%',
        earmark: 100 * byDoubt[kind],
        peerName: 'The same model, ranked by WER',
        peer: 100 * byErrors[kind],
      });
  }
  return rows;
}
