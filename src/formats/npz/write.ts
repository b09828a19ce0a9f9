import { pythonShardList, shardFile, shardFilePattern } from '../../export/names.ts';
import type { Writer } from '../../export/writer.ts';

/** Each shard is one batch, which `writeNpz` writes whole. */
export const npzWriter: Omit<Writer, 'encode'> = {
  territory: (_series, { recipe }) => ({ files: shardFilePattern(recipe, 'npz') }),
  // NumPy pads its strings with NUL, so it cannot tell one at the end from padding.
  cannotHold: ({ text }) =>
    text.endsWith('\0') ? 'A NumPy string cannot end in a NUL character, as its transcript does.' : null,
  storedId: ({ id }) => id.replace(/\0+$/, ''),
  streams: (shard, { recipe }) => ({ batch: { file: shardFile(recipe, shard, 'npz') } }),
  snippet: (series, { recipe, folder }) =>
    [
      'import numpy as np',
      '',
      `for path in ${pythonShardList(recipe, series, folder, 'npz')}:`,
      '    batch = dict(np.load(path))',
      '    ...',
    ].join('\n'),
};
