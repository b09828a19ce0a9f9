import { UserError } from '../errors.ts';
import type { Runtime } from '../jobs/runtime.ts';
import { formatCount } from '../units.ts';
import { printable, printJson, printLines, printNote, table } from './output.ts';
import { withDataset, type DatasetOptions } from './with-dataset.ts';

export function history(
  runtime: Runtime,
  paths: string[],
  options: DatasetOptions & { revert?: number; restore?: number },
): Promise<number> {
  return withDataset(runtime, paths, options, async ({ editor }) => {
    const entries = editor.history();
    const number = options.revert ?? options.restore;
    if (number !== undefined) {
      const entry = entries[number - 1];
      if (!entry)
        throw new UserError(
          'bad-request',
          `There is no edit ${number}: the history has ${formatCount(entries.length, 'edit')}.`,
        );
      const result = await editor.revisit(options.revert ? 'undo' : 'redo', entry.id);
      const outcome =
        result.count === 0
          ? `Already ${entry.undone ? 'reverted' : 'in force'}`
          : options.revert
            ? 'Reverted'
            : 'Restored';
      await (options.json
        ? printJson(result)
        : printLines([printable(`${outcome}: ${result.count === 0 ? entry.title : result.description}`)]));
    } else if (options.json) await printLines(entries.map((entry) => JSON.stringify(entry)));
    else if (entries.length === 0) printNote('Nothing has been edited yet.');
    else {
      const rows = entries.map((entry) => [
        String(entry.number),
        entry.at.slice(0, 16).replace('T', ' '),
        `${entry.undone ? '(reverted) ' : ''}${entry.title}${entry.where ? `, where ${entry.where}` : ''}`,
      ]);
      await printLines(table([['#', 'UTC', 'EDIT'], ...rows], [0]));
    }
    return 0;
  });
}
