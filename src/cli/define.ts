// What the commands' definitions share. Each command's code loads only when it runs, which keeps start-up short.
import { InvalidArgumentError, Option, type Command } from 'commander';
import { deviceChoices } from '../devices/names.ts';
import { timeUnits } from '../formats/source.ts';
import { Runtime } from '../jobs/runtime.ts';

export const PATH_HELP = 'a folder of audio, a manifest or a project; several are opened together';
export const FILTER_HELP = `
Filters:
  Every condition must hold. Other words are searched for in ids and transcripts.
    duration>10   speaker=anna   text~kettle   split in (dev, test)   char=é   word=teh
    is:excluded   -is:broken     is:edited     is:untranscribed       is:conflict   is:draft
    finding=clipped   finding=error   doubt>0.5
  Fields: id audio text speaker split label encoding problem duration start sampleRate channels line,
  and any other that the source has, as in field:down_votes>0`;
export const RECIPE_HELP = `
Recipes:
  espnet audio-only coqui-stt coqui-segments kaldi-fbank tensorflow-asr hubert tts tacotron tacotron-ko
  esc whisper whisper-128, one that you saved, or a JSON file. "earmark recipe" describes them.`;

export const collect = (each: string, all: string[] = []) => [...all, each];

export function number(check: (value: number) => boolean, expected: string) {
  return (text: string): number => {
    if (text.trim() !== '' && Number.isFinite(Number(text)) && check(Number(text))) return Number(text);
    throw new InvalidArgumentError(`It must be ${expected}.`);
  };
}
export const positiveInteger = number((value) => Number.isInteger(value) && value > 0, 'a whole number above 0');
export const wholeNumber = number((value) => Number.isInteger(value) && value >= 0, 'a whole number');
export const positive = number((value) => value > 0, 'a number above 0');

export const options = {
  where: () =>
    new Option('--where <filter>', 'only the clips that pass this filter; may be repeated').argParser(
      (each, all?: string) => (all ? `${all} ${each}` : each),
    ),
  recipe: () => new Option('--recipe <recipe>', "a recipe's name or file (default: the project's)"),
  set: () => new Option('--set <key=value>', 'change one setting of the recipe; may be repeated').argParser(collect),
  column: () =>
    new Option(
      '--column <field=name>',
      'read a field from this column of a table, from now on; see "earmark columns"',
    ).argParser(collect),
  timeUnit: () => new Option('--time-unit <unit>', "the unit of a table's start, end and duration").choices(timeUnits),
  epoch: () =>
    new Option('--epoch <n>', 'which epoch, for shuffling and random crops').argParser(wholeNumber).default(0),
  evaluation: () =>
    new Option('--evaluation', 'keep the order and the last batch, and crop in the centre').default(false),
  device: () =>
    new Option('--device <device>', 'where to compute; auto takes a GPU only if it measures faster')
      .choices(deviceChoices)
      .default('auto'),
  project: () => new Option('--project <dir>', 'keep edits in this folder, instead of under EARMARK_HOME'),
  workers: () =>
    new Option('--workers <n>', 'worker processes (default: one for each core)').argParser(
      number((value) => Number.isInteger(value) && value > 0 && value <= 512, 'from 1 to 512'),
    ),
  json: () => new Option('--json', 'print only JSON on standard output'),
};

type Run<Args extends unknown[]> = (runtime: Runtime, ...args: Args) => Promise<number>;

/** `needsWorkers` starts them before the command's own code loads, so that the two overlap. */
export function define<Args extends unknown[]>(
  command: Command,
  shared: (keyof typeof options)[],
  load: () => Promise<Run<Args>>,
  needsWorkers = false,
) {
  for (const name of shared) command.addOption(options[name]());
  if (shared.includes('column')) command.addOption(options.timeUnit());
  return command.action(async (...args: unknown[]) => {
    const runtime = new Runtime({ workers: command.opts<{ workers?: number }>().workers });
    try {
      if (needsWorkers) runtime.background.warmUp();
      process.exitCode = await (await load())(runtime, ...(args as Args));
    } finally {
      runtime.close();
    }
  });
}

export const withExamples = (command: Command, lines: string[], ...more: string[]) =>
  command.addHelpText(
    'after',
    [`\nExamples:\n${lines.map((line) => `  earmark ${line}`).join('\n')}`, ...more].join('\n'),
  );
