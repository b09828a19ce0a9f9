import { UserError } from '../errors.ts';
import type { Runtime } from '../jobs/runtime.ts';
import { printable, printJson, printLines } from './output.ts';
import { withDataset, type DatasetOptions } from './with-dataset.ts';

interface EditOptions extends DatasetOptions {
  text?: string;
  exclude?: boolean;
  include?: boolean;
  undo?: boolean;
  redo?: boolean;
}

export function edit(runtime: Runtime, path: string, id: string | undefined, options: EditOptions): Promise<number> {
  const revisit = options.undo ? 'undo' : options.redo ? 'redo' : null;
  const excluded = options.exclude ? true : options.include ? false : undefined;
  if (revisit && id !== undefined)
    throw new UserError('bad-request', `--${revisit} acts on the dataset's last edit, and takes no clip id.`);
  if (!revisit && (id === undefined || (options.text ?? excluded) === undefined)) {
    throw new UserError('bad-request', 'Give a clip id with --text, --exclude or --include; or give --undo or --redo.');
  }
  return withDataset(runtime, [path], options, async (dataset) => {
    const result = await (revisit
      ? dataset.editor.revisit(revisit)
      : dataset.editor.edit(id!, { text: options.text, excluded }));
    const outcome =
      result.count === 0 ? '' : { undo: 'Undone: ', redo: 'Redone: ', edit: 'Saved: ' }[revisit ?? 'edit'];
    await (options.json ? printJson(result) : printLines([printable(outcome + result.description)]));
    return 0;
  });
}
