import { join } from 'node:path';
import { isAudioFolderName, splitNamed, splitOfManifest } from '../file-names.ts';
import type { Reader } from '../reader.ts';
import type { SourceBatch, SourceClip } from '../source.ts';
import { attachTranscripts } from '../transcript-files.ts';
import { pairSidecars } from './sidecars.ts';
import { walkFolders } from './walk.ts';

const clipsPerBlock = 250;

export const audioTree: Reader = { read: readFolder };

/** Reads every audio file under a folder, each with the transcript that lies beside it. */
export async function* readFolder(root: string): AsyncGenerator<SourceBatch> {
  for await (const { path, trail, files, problems } of walkFolders(root)) {
    const { transcriptsOf, orphans } = pairSidecars(files);
    const nearestFirst = [...trail].reverse();
    const speaker = nearestFirst.find((name) => !splitNamed(name) && !isAudioFolderName(name))?.normalize() ?? null;
    const split = nearestFirst.map(splitNamed).find((name) => name !== null) ?? null;

    const names = [...transcriptsOf.keys()];
    for (let start = 0; start < names.length; start += clipsPerBlock) {
      const pending = names.slice(start, start + clipsPerBlock).map((name) => {
        const clip: SourceClip = {
          id: [...trail, name].join('/').normalize(),
          audio: join(path, name),
          startSeconds: 0,
          durationSeconds: null,
          statedSeconds: null,
          text: null,
          speaker,
          split,
          label: null,
          line: null,
          extra: null,
        };
        return { clip, files: transcriptsOf.get(name)!.map((sidecar) => join(path, sidecar)) };
      });
      yield { clips: pending.map(({ clip }) => clip), problems: await attachTranscripts(pending) };
    }

    const report = (name: string, message: string) => problems.push({ file: join(path, name), line: null, message });
    for (const name of orphans) report(name, 'This transcript has no audio file of the same name beside it.');
    for (const name of files.filter(looksLikeManifest)) {
      report(name, 'This may be a manifest, but the folder was opened without it. Open the file itself to use it.');
    }
    yield { clips: [], problems };
  }
}

function looksLikeManifest(name: string): boolean {
  if (/\.json$/i.test(name)) return /manifest/i.test(name) || splitOfManifest(name) !== null;
  return /\.(jsonl|[ctp]sv)$/i.test(name);
}
