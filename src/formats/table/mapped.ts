import { UserError } from '../../errors.ts';
import { readHead } from '../manifest.ts';
import type { Reader } from '../reader.ts';
import type { Source } from '../source.ts';
import { isJson } from './json.ts';
import { type MappedReader, planMapping } from './plan.ts';
import { surveyTable } from './survey.ts';

/** Any CSV, TSV or JSON Lines file, read through a mapping of its columns. Only a file that the user names is one. */
export const mappedTable: Reader = {
  recognise: (head, named) => named && (isJson(head) || surveyTable(head) !== null),
  async *read(_path, source) {
    yield* (await readerOf(source)).read();
  },
  rewrite: async (source, corrections, folder) => (await readerOf(source)).rewrite(corrections, folder),
};

async function readerOf({ path, mapping = {} }: Source): Promise<MappedReader> {
  const { reader, fault } = await planMapping(await readHead(path), mapping);
  if (!reader) throw new UserError('bad-source', `Cannot open ${path}. ${fault}`);
  return reader;
}
