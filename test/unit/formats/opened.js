import { detectSources } from '../../../src/formats/detect.ts';
import { readSource } from '../../../src/formats/read.ts';
import { readers } from '../../../src/formats/registry.ts';
import { makeFolder } from './dataset.js';

/** Every source at a path, read to its end. `causes` has each problem as "file:line message". */
export async function openAll(path) {
  const sources = await detectSources(path);
  const [clips, problems] = [[], []];
  for (const source of sources) {
    for await (const batch of readSource(source)) {
      clips.push(...batch.clips);
      problems.push(...batch.problems);
    }
  }
  const causes = problems.map(({ file, line, message }) => `${file.split(/[\\/]/).at(-1)}:${line} ${message}`);
  return { sources, clips, problems, causes, ids: clips.map(({ id }) => id) };
}

/** Rewrites the one source in a folder with `edits`, which give a new text or false by id, and opens the result. */
export async function corrected(root, edits) {
  const { sources, clips } = await openAll(root);
  const corrections = clips
    .filter(({ id }) => id in edits)
    .map((clip) => ({
      ...clip,
      text: edits[clip.id] === false ? null : edits[clip.id],
      excluded: edits[clip.id] === false,
    }));
  const files = await readers[sources[0].format].rewrite(sources[0], corrections, makeFolder());
  const folder = makeFolder(Object.fromEntries(files.map(({ name, content }) => [name, content])));
  return {
    files: Object.fromEntries(files.map(({ name, content }) => [name, Buffer.from(content)])),
    ...(await openAll(folder)),
  };
}
