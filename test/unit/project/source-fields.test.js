import { join } from 'node:path';
import { expect, test } from 'vitest';
import { formatFilter, parseFilter } from '../../../src/project/filter.ts';
import { manifest, numberedRows, openApi, scratch } from '../../support/fixtures.js';

const FIELDS = [
  { down_votes: '0', Accent: 'Scottish English', 'a/b': 1 },
  { down_votes: '2', Accent: 'Irish' },
  { down_votes: 10, session: '12345678901234567890' },
  { down_votes: 'none', session: '12345678901234567891' },
  {},
];

test("a filter reads the source's own fields, and refuses one that no clip has", async () => {
  const folder = scratch();
  const rows = numberedRows(FIELDS.length, (n) => FIELDS[n]);
  const { call } = await openApi(join(folder, 'home'), manifest(join(folder, 'data'), rows));
  async function passing(text) {
    const filter = parseFilter(text);
    expect(parseFilter(formatFilter(filter))).toEqual(filter);
    const { examples } = await call('previewFix', { filter, fix: { kind: 'exclude' } });
    return examples.map(({ id }) => parseInt(id));
  }

  expect(await passing('field:down_votes>1')).toEqual([1, 2]);
  expect(await passing('field:down_votes=0.0')).toEqual([0]);
  expect(await passing('field:down_votes not in (0, none)')).toEqual([1, 2, 4]);
  expect(await passing('field:down_votes=""')).toEqual([4]);
  expect(await passing('field:Accent~scottish')).toEqual([0]);
  expect(await passing('field:session=12345678901234567891')).toEqual([3]);
  expect(await passing('field:a/b=1')).toEqual([0]);
  await expect(passing('field:downvotes!=0')).rejects.toThrow(/No clip has field:downvotes.*field:down_votes/);
  expect(() => parseFilter('field:down_votes>many')).toThrow(/needs a number/);
  expect(() => parseFilter('down_votes>0')).toThrow('field:down_votes');
});
