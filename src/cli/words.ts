import { arrangeRows, textTableOf, type tableOrders } from '../audit/text-table.ts';
import type { Runtime } from '../jobs/runtime.ts';
import { parseFilter } from '../project/filter.ts';
import { describeCharacter } from '../text/characters.ts';
import { formatDuration, formatNumber } from '../units.ts';
import { printLines, table } from './output.ts';
import { withDataset, type DatasetOptions } from './with-dataset.ts';

interface WordsOptions extends DatasetOptions {
  characters?: boolean;
  order: (typeof tableOrders)[number];
  search: string;
}

export function words(runtime: Runtime, paths: string[], options: WordsOptions): Promise<number> {
  const filter = parseFilter(options.where ?? '');
  const unit = options.characters ? 'characters' : 'words';
  return withDataset(runtime, paths, options, async (dataset) => {
    await dataset.measure();
    const rows = arrangeRows(await textTableOf(dataset.catalogue, unit, filter), { ...options, unit });
    const cells = rows.map(({ text, occurrences, clips, seconds }) => [
      formatNumber(occurrences),
      formatNumber(clips),
      formatDuration(seconds),
      options.characters ? nameOf(text) : text,
    ]);
    const header = ['COUNT', 'CLIPS', 'LENGTH', options.characters ? 'CHARACTER' : 'WORD'];
    await printLines(options.json ? rows.map((row) => JSON.stringify(row)) : table([header, ...cells], [0, 1, 2]));
    return 0;
  });
}

function nameOf(character: string): string {
  const { display, codePoint, name } = describeCharacter(character);
  return `${display}  ${codePoint}  ${name ?? ''}`;
}
