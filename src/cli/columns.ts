import { resolve } from 'node:path';
import { mappedFields } from '../formats/source.ts';
import { previewMapping } from '../formats/table/mapping.ts';
import type { Runtime } from '../jobs/runtime.ts';
import { describeProblem, printJson, printLines, printNote, table } from './output.ts';
import { openOptions, type DatasetOptions } from './with-dataset.ts';

export async function columns(_runtime: Runtime, file: string, options: DatasetOptions): Promise<number> {
  const preview = await previewMapping(resolve(file), openOptions(options).mapping ?? undefined);
  const { mapping, rows, clips, problems, fault } = preview;
  const readAs = (column: string) => mappedFields.filter((field) => mapping[field] === column).join(', ') || '-';
  const mapped = table([
    ['COLUMN', 'READ AS', 'FIRST VALUE'],
    ...preview.columns.map((column, at) => [column, readAs(column), rows[0]?.[at] ?? '']),
  ]);
  const first =
    clips.length > 0
      ? [
          '',
          ...table([
            ['ID', 'SPEAKER', 'TEXT'],
            ...clips.map(({ id, speaker, text }) => [id, speaker ?? '', text ?? '']),
          ]),
        ]
      : [];
  await (options.json ? printJson(preview) : printLines([...mapped, ...first]));
  for (const problem of problems) printNote(describeProblem(problem));
  if (fault) printNote(fault);
  return fault || problems.length > 0 ? 1 : 0;
}
