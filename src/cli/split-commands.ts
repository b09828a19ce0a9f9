import { Option, type Command } from 'commander';
import { modelKindNames } from '../models/kinds.ts';
import { splitSettings, transcriptRules, vads } from '../vad/settings.ts';
import { define, FILTER_HELP, number, wholeNumber, withExamples } from './define.ts';

const time = number((value) => value >= 0, 'a number of seconds');

function settingOption([name, { min, max, about, default: usual }]: [string, typeof splitSettings.threshold]) {
  const flag = name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
  const isWhole = name === 'aggressiveness';
  const fits = (value: number) => value >= min && value <= max && (!isWhole || Number.isInteger(value));
  return new Option(`--${flag} <${name.endsWith('Seconds') ? 's' : 'n'}>`, about)
    .argParser(number(fits, `${isWhole ? 'a whole number ' : ''}from ${min} to ${max}`))
    .default(usual);
}

export function addSplitCommands(program: Command): void {
  const split = program
    .command('split')
    .summary('find the speech in long recordings')
    .description('Print the segments of speech, in seconds. With --save they become clips, in one undoable edit.');
  split.argument('<path...>', 'an audio file, a folder of them, a manifest or a project');
  split.addOption(new Option('--vad <detector>', 'what finds speech').choices(vads).default('webrtc'));
  split.addOption(
    new Option(
      '--model <source>',
      'the name on Hugging Face, or the folder, of Silero; with --text, of a CTC model',
    ).implies({ vad: 'silero' }),
  );
  for (const setting of Object.entries(splitSettings)) split.addOption(settingOption(setting));
  split.addOption(
    new Option('--transcripts <rule>', 'keep a transcribed clip whole, or drop its words and cut it')
      .choices(transcriptRules)
      .default('keep'),
  );
  split.addOption(
    new Option(
      '--text [file]',
      "cut at the sentences of a plain transcript, and give each clip its words; without a file, each recording's own .txt",
    ).conflicts('curve'),
  );
  split.option('--save', 'put the segments in the place of the clips that they come from');
  split.addOption(
    new Option('--curve', "print one file's frames, with the detector's verdict on each").conflicts(['save', 'where']),
  );
  define(
    split,
    ['where', 'column', 'project', 'workers', 'json'],
    async () => (await import('./split-run.ts')).split,
    true,
  );
  withExamples(
    split,
    [
      'split talk.mp3 --max-seconds 15',
      'split chapter.mp3 --text chapter.txt --save',
      'split book --save --text',
      'split recordings --vad silero --save',
      'split data --where "duration>30" --save',
    ],
    FILTER_HELP,
  );

  const cut = program
    .command('cut')
    .summary('trim, split or merge one clip')
    .description('Make one undoable edit. Times are seconds into the recording, like the start that ls prints.');
  cut.argument('<path>', 'a dataset or a project').argument('<id>', 'the clip, as ls prints it');
  cut.option('--start <s>', 'move its start', time).option('--end <s>', 'move its end', time);
  cut.addOption(new Option('--at <s>', 'split it in two here').argParser(time).conflicts(['start', 'end']));
  cut.option('--words <n>', 'with --at: how many words of its transcript go to the first half', wholeNumber);
  cut.addOption(
    new Option('--merge <side>', 'join it with a neighbour, and their transcripts')
      .choices(['previous', 'next'])
      .conflicts(['start', 'end', 'at']),
  );
  cut.addOption(
    new Option('--add', 'make a new clip of its recording, from --start to --end').conflicts(['at', 'merge']),
  );
  cut.addOption(
    new Option('--delete', 'remove an untranscribed piece; any other clip is excluded').conflicts([
      'start',
      'end',
      'at',
      'merge',
      'add',
    ]),
  );
  define(cut, ['column', 'project', 'workers', 'json'], async () => (await import('./split-cut.ts')).cut, true);
  withExamples(cut, [
    'cut data a.wav --start 0.4 --end 3.1',
    'cut data b.wav --at 6.25 --words 9',
    'cut data b.wav@0.000-6.250 --merge next',
  ]);

  const model = program
    .command('model')
    .summary('look up or download a model')
    .description('Say where a model is, or else ask Hugging Face for its size. Nothing is fetched without --download.');
  model.addArgument(model.createArgument('<kind>', 'which model').choices(modelKindNames));
  model
    .option('--from <source>', 'another name on Hugging Face, or a folder to check')
    .option('--download', 'fetch it');
  define(model, ['json'], async () => (await import('./split-model.ts')).model);
  withExamples(model, ['model silero', 'model silero --download']);
}
