// Where the audio and the features of a Lhotse manifest are.
import { asRow, type Row } from '../json-rows.ts';
import { ArchiveFiles, matrixAt } from '../kaldi/archive.ts';
import { locateAudio } from '../kaldi/audio.ts';
import type { ManifestPaths } from '../manifest-paths.ts';
import { BadRow } from '../manifest.ts';
import type { StoredFeatures } from '../source.ts';
import { quote } from '../values.ts';
import { listOf, stringOf } from './rows.ts';

/** Finds what a manifest only names. Shar has its own, since its manifests hold placeholders. */
export interface Media {
  /** One of a recording's `sources`. `channel` is set where the source itself picks one from its file. */
  audio(source: Row): { path: string; channel?: number };
  /** Null where they are stored in a way that cannot be read. */
  features(features: Row): StoredFeatures | null;
}

export function mediaOnDisk(paths: ManifestPaths): Media {
  const archives = new ArchiveFiles();
  return {
    audio(source) {
      const written = stringOf(source.source, 'audio source');
      if (source.type === 'file') return { path: paths.locate(written).path };
      if (source.type === 'command') return locateAudio(`${written} |`, paths, archives);
      if (source.type === 'url')
        throw new BadRow(`${quote(written)} is a URL. Earmark reads only local files: download it and give its path.`);
      if (source.type === 'shar') throw new BadRow('Its audio is in a Shar archive. Open the folder that holds both.');
      throw new BadRow(`Its audio source is of the type ${quote(source.type)}. Save it with Lhotse's save_audios.`);
    },

    features({ storage_type: type, storage_path: folder, storage_key: key }) {
      if (typeof folder !== 'string') return null;
      if (type === 'numpy_files')
        return { path: paths.locate(`${folder}/${stringOf(key, 'storage_key')}`).path, encoding: 'npy' };
      return type === 'kaldiio' && !folder.endsWith('.scp') ? matrixAt(folder, paths, archives) : null;
    },
  };
}

export function channelsOf(recording: Row): unknown[] {
  return listOf(recording.sources, 'sources').flatMap((source) => listOf(asRow(source).channels, 'channels'));
}

/** The file that holds these channels of a recording, and the one channel to take from it unless all are mixed. */
export function audioOf(recording: Row, channels: unknown[], media: Media): { path: string; channel?: number } {
  // Resampling moves no time, and a recipe sets the rate anyway. Any other transform makes audio that no file holds.
  const change = listOf(recording.transforms, 'transforms').find((one) => asRow(one).name !== 'Resample');
  if (change) {
    const name = quote(asRow(change).name);
    throw new BadRow(
      `Its recording has the transform ${name}, which Earmark does not apply. Use Lhotse's save_audios.`,
    );
  }
  const sources = listOf(recording.sources, 'sources').map(asRow);
  const source = sources.find((one) => listOf(one.channels, 'channels').includes(channels[0]));
  if (!source) throw new BadRow(`Its recording ${quote(recording.id)} has no channel ${quote(channels[0] ?? null)}.`);
  const held = listOf(source.channels, 'channels');
  const isAll = channels.length === held.length && held.every((channel) => channels.includes(channel));
  if (channels.length > 1 && !isAll)
    throw new BadRow(`It uses the channels ${quote(channels)}. A clip is one channel, or all those of one file.`);
  return isAll ? media.audio(source) : { ...media.audio(source), channel: held.indexOf(channels[0]) };
}
