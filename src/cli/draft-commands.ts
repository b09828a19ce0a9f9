import type { Command } from 'commander';
import { modelKinds } from '../models/kinds.ts';
import { define, FILTER_HELP, PATH_HELP, withExamples } from './define.ts';

export function addDraftCommands(program: Command): void {
  const draft = program
    .command('draft')
    .summary('let a model write the missing transcripts')
    .description(
      'Give each clip that has no text a draft, which is marked as model-labelled until you accept it. Ctrl+C keeps the drafts so far, and the next run goes on from there.',
    )
    .argument('<path...>', PATH_HELP)
    .option(
      '--model <source>',
      `a Whisper or CTC model: its name on Hugging Face, or its folder (default: ${modelKinds.whisper.hubName})`,
    )
    .option('--language <code>', "what Whisper writes, such as fr (default: the clip's lang field, or what it hears)")
    .option('--redraft', 'also replace drafts that have not been accepted');
  define(
    draft,
    ['where', 'column', 'project', 'workers', 'json'],
    async () => (await import('./draft.ts')).draft,
    true,
  );
  withExamples(
    draft,
    [
      'model whisper --download',
      'draft talk.mp3 --language en',
      'ls talk.mp3 --where is:draft',
      'fix talk.mp3 --accept-drafts',
    ],
    FILTER_HELP,
  );
}
