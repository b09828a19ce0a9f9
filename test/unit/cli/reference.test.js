import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { createProgram } from '../../../src/cli/program.ts';

const page = readFileSync(resolve(import.meta.dirname, '../../../docs/command-line.md'), 'utf8');
const { commands } = createProgram();

function rowsUnder(heading) {
  const section = page.split('\n## ').find((text) => text.startsWith(heading));
  return section.match(/^\| `.*/gm).map((row) => row.split(' | '));
}
const namesIn = (cell) => cell.match(/(?<=`)[\w-]+/g);

test('the manual lists every command', () => {
  const listed = rowsUnder('Commands').map(([usage]) => namesIn(usage)[0]);
  expect(listed.sort()).toEqual(commands.map((command) => command.name()).sort());
});

test("the manual lists each command's options, and no others", () => {
  const shared = rowsUnder('Shared options').flatMap(([flags]) => namesIn(flags));
  for (const command of commands) {
    const listed = rowsUnder("Each command's options")
      .filter(([names]) => namesIn(names).includes(command.name()))
      .flatMap(([, flags]) => namesIn(flags));
    const own = command.options.map(({ long }) => long).filter((flag) => !shared.includes(flag));
    expect(listed.sort(), command.name()).toEqual(own.sort());
  }
});
