import { UserError } from '../errors.ts';
import type { Runtime } from '../jobs/runtime.ts';
import { cutClip, type Cut } from '../split/cut-clips.ts';
import { printable, printJson, printLines } from './output.ts';
import { withDataset, type DatasetOptions } from './with-dataset.ts';

interface CutOptions extends DatasetOptions {
  start?: number;
  end?: number;
  at?: number;
  words?: number;
  merge?: 'previous' | 'next';
  add?: boolean;
  delete?: boolean;
}

function cutOf(id: string, { start, end, at, words, merge, ...options }: CutOptions): Cut {
  if (at !== undefined) return { op: 'split', id, at, words };
  if (words !== undefined) throw new UserError('bad-request', '--words goes with --at.');
  if (merge) return { op: 'merge', id, with: merge };
  if (options.delete) return { op: 'delete', id };
  if (options.add && start !== undefined && end !== undefined) return { op: 'add', id, start, end };
  if (!options.add && (start ?? end) !== undefined) return { op: 'trim', id, start, end };
  throw new UserError(
    'bad-request',
    'Give --start or --end, --at, --merge or --delete; or --add with --start and --end.',
  );
}

export function cut(runtime: Runtime, path: string, id: string, options: CutOptions): Promise<number> {
  const wanted = cutOf(id, options);
  return withDataset(runtime, [path], options, async (dataset) => {
    const result = await cutClip(dataset, wanted);
    const lines = [
      result.count === 0 ? result.description : `Saved: ${result.description}`,
      ...result.ids.map((each) => `  ${each}`),
    ];
    await (options.json ? printJson(result) : printLines(lines.map(printable)));
    return 0;
  });
}
