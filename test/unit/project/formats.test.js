import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cliIn, demoPath, scratch } from '../../support/fixtures.js';

test('a project of format 1 opens whole, and goes on as format 2', () => {
  const [project, earmark] = [scratch(), cliIn(scratch())];
  const fixture = join(import.meta.dirname, '../../fixtures/projects/format-1');
  cpSync(fixture, project, { recursive: true });
  const stored = (folder) => JSON.parse(readFileSync(join(folder, 'project.json'), 'utf8'));
  const run = (command, ...flags) => earmark(command, demoPath, '--project', project, '--json', ...flags).json();
  const edited = () =>
    run('ls').flatMap(({ id, text, sourceText, excluded }) =>
      excluded || text !== sourceText ? [[id, excluded || text]] : [],
    );
  const edits = [
    ['allison/agent-loggedoff.flac', 'Agent logged off.'],
    ['allison/conf-getpin.flac', true],
    ['allison/auth-thankyou.flac', 'Thank you'],
  ];
  expect(edited()).toEqual(edits);
  expect(run('history').map(({ undone }) => undone)).toEqual([false, false, false, true]);

  cpSync(join(fixture, 'project.json'), join(project, 'project.json'));
  expect(run('fix', '--where', 'speaker=carlo', '--split', 'test')[0].saved).toBe(true);
  expect(stored(project)).toMatchObject({ earmarkProject: 2, recipe: stored(fixture).recipe });
  expect(edited()).toEqual(edits);
});
