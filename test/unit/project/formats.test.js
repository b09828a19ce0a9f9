import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Dataset } from '../../../src/project/dataset.ts';
import { cliIn, demoPath, runtimeIn, scratch } from '../../support/fixtures.js';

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

test('a project of format 2 opens whole, with every kind of change', async () => {
  const projectFolder = scratch();
  cpSync(join(import.meta.dirname, '../../fixtures/projects/format-2'), projectFolder, { recursive: true });
  const dataset = await Dataset.open(runtimeIn(scratch()), [demoPath], { projectFolder });
  onTestFinished(() => dataset.close());
  await dataset.measure();
  const expected = {
    'allison/auth-thankyou.flac': { text: 'THANK YOU', draftBy: null, conflict: false },
    'allison/agent-loggedoff.flac': { text: 'AGENT LOGGED OFF.', draftBy: 'whisper-tiny' },
    'allison/conf-getpin.flac': { excluded: true },
    'allison/extension.flac': { excluded: false },
    'allison/sorry.flac': { speaker: 'anna' },
    'allison/hello-world.flac': { label: 'greeting' },
    'allison/check-number-dial-again.mp3': { channel: 1 },
    'allison/tt-weasels.flac': { start: 0.25, duration: 2.5 },
    'allison/disabled.flac': { gainDb: -3.5, dcOffset: 0.01 },
    'allison/agent-pass.flac@0.000-1.500': { duration: 1.5, text: 'Please enter your password' },
    'allison/agent-pass.flac@1.500-3.250': { start: 1.5, duration: 1.75, speaker: 'allison' },
    'allison/conf-hasjoin.flac': { accepted: '{"invisible-character":"67c49bcdb3e5"}' },
    'carlo/speed-dial.flac': { split: 'test' },
    'carlo/vm-onefor.flac': { split: 'test', text: 'premere 1 per', conflict: false },
    'carlo/call-forwarding.flac': { split: 'train', text: 'inoltro chiamata' },
  };
  for (const [id, fields] of Object.entries(expected))
    expect(await dataset.catalogue.get(id), id).toMatchObject(fields);
  await expect(dataset.catalogue.get('allison/agent-pass.flac')).rejects.toThrow(/No clip/);
  expect(dataset.editor.history().map(({ undone }) => undone)).toEqual([...Array(12).fill(false), true]);
  expect(await dataset.projectProblems()).toEqual([]);
});
