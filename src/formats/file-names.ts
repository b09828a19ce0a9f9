import { basename, extname } from 'node:path';

const audioName =
  /\.(wave?|w64|rf64|flac|mp3|ogg|oga|opus|m4a|mp4|aac|sph|nist|aif[fc]?|au|caf|webm|mk[av]|wma|amr|wv)$/i;
const manifestName = /\.(jsonl?|ndjson|manifest|[ctp]sv|txt|list)$/i;

export function isAudioName(name: string): boolean {
  return audioName.test(name);
}

/** True for a name that a manifest may have. Only its content says whether it is one. */
export function isManifestName(name: string): boolean {
  return manifestName.test(name);
}

export function isTfrecordName(name: string): boolean {
  return /\.tfrecords?(-\d+-of-\d+)?$/i.test(name);
}

/** What macOS leaves in archives and on shared drives. */
export function isLitter(name: string): boolean {
  return name.startsWith('._') || name === '.DS_Store' || name === '__MACOSX';
}

/** A folder that holds a dataset's manifests apart from its audio. */
export function isManifestFolderName(name: string): boolean {
  return /^(meta|metadata|manifests?|filelists)$/i.test(name);
}

/** A folder whose name says only that the audio is in it, and so is neither a speaker nor a split. */
export function isAudioFolderName(name: string): boolean {
  return /^(wavs?|clips|audios?|flac|mp3|recordings|data)$/i.test(name);
}

export const exportReportName = 'earmark-report.json';

/** What an export holds besides its data. */
export function isExportPaperwork(name: string): boolean {
  return (
    /^(\.?earmark-.*|(alphabet|tokens|labels)\.txt|(.*[._])?(speech|text)_shape(\..*)?)$/.test(name) &&
    !isAudioName(name)
  );
}

/** The split that a whole name stands for. `night_train` stands for none. */
export function splitNamed(name: string): string | null {
  const split = /^(train(ing)?|dev|val(id(ation)?)?|eval|test(ing)?)([-_](clean|other)([-_]\d+)?)?$/i;
  return split.test(name) ? name.toLowerCase() : null;
}

/** True if one word of the name says that it is not for training, as in `train_dev` or `an4_test`. */
export function soundsHeldOut(name: string): boolean {
  return /(^|[^a-z])(dev|val|valid|validation|eval|test|h[oe]ld[-_]?out)($|[^a-z])/i.test(name);
}

/** The split of a manifest named `train.csv` or `dev_manifest.json`. */
export function splitOfManifest(path: string): string | null {
  return splitNamed(stemOf(path).replace(/^(manifest|metadata)[-_.]|[-_.](manifest|metadata)$/i, ''));
}

export function stemOf(path: string): string {
  return basename(path, extname(path));
}
