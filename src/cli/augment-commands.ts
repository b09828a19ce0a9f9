import { Option, type Command } from 'commander';
import { MOST_COPIES } from '../augment/rules.ts';
import { augmentationNames, augmentations } from '../augment/table.ts';
import { define, number, positiveInteger, RECIPE_HELP, wholeNumber, withExamples } from './define.ts';

function describeKeys(name: (typeof augmentationNames)[number]): string {
  const { source, domains, keys } = augmentations[name];
  return [
    ...(source ? [`source=${source.default ?? 'PATH'}`] : []),
    ...(domains.length > 1 ? [`domain=${domains[0]}`] : []),
    ...Object.entries(keys).map(([key, each]) => `${key}=${each.default}`),
  ].join(',');
}

const AUGMENT_HELP = `
Augmentations, with their defaults:
${augmentationNames.map((name) => `  ${name}[${describeKeys(name)}]\n      ${augmentations[name].summary}`).join('\n')}

  Each also takes p, the chance that it applies. A number may be a range: v~r is within r of v, a:b moves from a to b
  with the clock, and a:b~r does both. A source is a file, a folder or a dataset; noise may be white, pink or brown.`;

/** A whole number from `least` to the most copies. */
export const copyNumber = (least: number) =>
  number(
    (value) => Number.isInteger(value) && value >= least && value <= MOST_COPIES,
    `from ${least} to ${MOST_COPIES}`,
  );

/** What `augment` and `export` share. */
export function addChainOptions(command: Command): void {
  command
    .option('--augment <spec...>', "augmentations, as name[key=value,...] (default: the recipe's)")
    .option('--seed <n>', "fixes every random choice (default: the recipe's)", wholeNumber)
    .addOption(
      new Option('--clock <k>', 'how far training has come, from 0 to 1, for ranges such as 50:20 (default: 0)')
        .argParser(number((value) => value >= 0 && value <= 1, 'from 0 to 1'))
        .conflicts('epochs'),
    )
    .option('--epochs <n>', 'how many epochs training has; sets the clock to --epoch over this', positiveInteger);
}

export function addAugmentCommands(program: Command): void {
  const augment = program
    .command('augment')
    .summary('write one augmented clip')
    .description(
      'Augment one clip, and print what was drawn. With --clip, the result is what an export writes as that copy of it.',
    );
  augment
    .argument('<file>', 'an audio file, or with --clip a dataset')
    .requiredOption('-o, --output <file>', 'a .wav, .flac or .opus file, or a .npy file for what the model gets');
  addChainOptions(augment);
  augment
    .option('--clip <id>', 'a clip of the dataset, as ls prints it')
    .option('--copy <n>', 'which copy', copyNumber(1), 1)
    .option('--recipe <recipe>', "a recipe's name or file (default: the project's, or for a file its own rate)");
  define(augment, ['set', 'epoch', 'project', 'json'], async () => (await import('./augment.ts')).augment);
  withExamples(
    augment,
    [
      'augment clip.wav --augment "speed[factor=1~0.1]" "noise[snr=10]" rir --seed 1 -o heard.wav',
      'augment clip.wav --augment "time_mask[n=2,size=80]" --recipe kaldi-fbank -o masked.npy',
      'augment data --clip wavs/0012.wav --copy 2 -o second-copy.wav',
    ],
    AUGMENT_HELP,
    RECIPE_HELP,
  );
}
