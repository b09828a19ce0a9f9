import fc from 'fast-check';
import { expect, test } from 'vitest';
import { rowPacker } from '../../src/packed-rows.ts';

const path = fc.tuple(fc.constantFrom('/data/a/', '/data/ab/', 'C:\\data\\', '/'), fc.string({ unit: 'grapheme' }));
const orNull = (values) => fc.option(values, { nil: null });
const fields = {
  text: orNull(fc.string({ unit: 'binary' })),
  path: orNull(path.map((parts) => parts.join(''))),
  inFolder: fc.uuid().map((name) => `/data/é/${name}`),
  line: fc.integer(),
  seconds: orNull(fc.double({ noNaN: true }).map((value) => value + 0)),
  split: fc.constantFrom('train', 'dev', null),
  flag: fc.boolean(),
  nothing: fc.constant(null),
};

test('packed rows give back every value, in blocks of any size', () => {
  const names = [...Object.keys(fields), 'twin'];
  const packer = rowPacker(names);
  const rows = fc.sample(fc.record(fields), { seed: 1, numRuns: 2000 }).map((row) => ({ ...row, twin: row.text }));
  const cuts = [0, 0, 1, 3, 250, 700, 700, 2000];
  const list = packer.join(cuts.slice(1).map((end, at) => packer.pack(rows.slice(cuts[at], end))));
  const unpacked = Array.from({ length: list.length }, (_, at) =>
    Object.fromEntries(names.map((name) => [name, list.at(at)[name]])),
  );
  expect(unpacked).toEqual(rows);
});
