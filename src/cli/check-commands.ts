import { Option, type Command } from 'commander';
import { modelKinds } from '../models/kinds.ts';
import { collect, define, FILTER_HELP, PATH_HELP, positiveInteger, withExamples } from './define.ts';

export function addCheckCommands(program: Command): void {
  const check = program
    .command('check')
    .summary('find wrong transcripts by listening with a model')
    .description(
      'Rank transcripts by how much a speech model doubts them, the worst first. Results are kept, so Ctrl+C loses nothing, and other commands can filter on "doubt". No transcript changes without --accept or --spell-numbers.',
    )
    .argument('<path...>', PATH_HELP)
    .option(
      '--model <source>',
      `a CTC model: its name on Hugging Face, or its folder (default: the last one used, or ${modelKinds.ctc.hubName})`,
    )
    .option('--download', 'fetch the model if it is not here yet')
    .option('--any-language', "go on although the transcripts seem not to be in the model's language")
    .option('--limit <n>', 'list so many clips (default: the doubtful ones; with --json, all)', positiveInteger)
    .option(
      '--accept <id[:n]>',
      "write what the model heard into a clip's transcript: the doubtful differences, difference n, or with :all every one; may be repeated",
      collect,
    )
    .addOption(
      new Option('--keep <id>', "mark a clip's transcript as right, so that its doubt is 0; may be repeated")
        .argParser(collect)
        .conflicts('accept'),
    )
    .addOption(
      new Option('--reopen <id>', 'take that mark off; may be repeated')
        .argParser(collect)
        .conflicts(['accept', 'keep']),
    )
    .addOption(
      new Option('--spell-numbers', 'check, then write English numbers in words, as they were read').conflicts([
        'accept',
        'keep',
        'reopen',
      ]),
    );
  define(
    check,
    ['where', 'column', 'device', 'project', 'workers', 'json'],
    async () => (await import('./check.ts')).check,
    true,
  );
  withExamples(
    check,
    ['check train.jsonl --download', 'check train.jsonl --accept clip-17.wav:1', 'ls train.jsonl --where "doubt>=0.5"'],
    FILTER_HELP,
  );
}
