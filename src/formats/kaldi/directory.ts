import { join } from 'node:path';
import { listFolder } from '../folder/walk.ts';
import { TextFileError } from '../text-file.ts';

export interface DataDirectory {
  files: string[];
  /** The file that has a line for each utterance, and so for each clip. */
  index: 'segments' | 'wav.scp' | 'feats.scp';
}

/** Null where these are not the files of a data directory. */
export function indexAmong(files: string[]): DataDirectory['index'] | null {
  if (files.includes('wav.scp')) return files.includes('segments') ? 'segments' : 'wav.scp';
  return files.includes('feats.scp') ? 'feats.scp' : null;
}

export async function openDirectory(folder: string): Promise<DataDirectory> {
  const { files } = await listFolder(folder);
  const index = indexAmong(files);
  if (!index) throw new TextFileError(join(folder, 'wav.scp'), null, 'There is no such file, and no feats.scp either.');
  return { files, index };
}

/** What the keys of one of Kaldi's files are. Null for a file that is not keyed, or not Kaldi's. */
export function keysOf(name: string, index: DataDirectory['index']): 'utterance' | 'recording' | 'speaker' | null {
  if (/^(spk2\w+|cmvn\.scp)$/.test(name)) return 'speaker';
  if (/^(reco2\w+|wav\.scp)$/.test(name)) return index === 'wav.scp' ? 'utterance' : 'recording';
  return /^(text(_\w+|\.(?!txt$|csv$|tsv$)\w+)?|segments|utt2\w+|(feats|vad)\.scp)$/.test(name) ? 'utterance' : null;
}
