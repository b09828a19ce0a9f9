// The commands that find faults and fix them.
import { Option, type Command } from 'commander';
import {
  collect,
  define,
  FILTER_HELP,
  number,
  PATH_HELP,
  RECIPE_HELP,
  wholeNumber,
  withExamples,
  positiveInteger,
} from './define.ts';

const notNegative = number((value) => value >= 0, 'a number, 0 or above');

export function addAuditCommands(program: Command): void {
  const audit = program
    .command('audit')
    .summary('find the clips that would spoil a run')
    .description(
      'Check files, signal, text, fit with the recipe, duplicates and leaks. Exits 1 if there are errors, which an export would leave out.',
    )
    .argument('<path...>', PATH_HELP)
    .option('--report <file.html>', 'also write one self-contained page, with charts')
    .option('--examples <n>', 'clips to print for each cause', wholeNumber, 3)
    .option('--accepted', 'print the findings that you have accepted instead')
    .option('--threshold <name=value>', 'use this value, or "auto", for this run; may be repeated', collect)
    .option('--save-thresholds', 'keep those values in the project')
    .option('--thresholds', 'print the thresholds in force instead of the findings');
  define(
    audit,
    ['recipe', 'set', 'where', 'column', 'project', 'workers', 'json'],
    async () => (await import('./audit.ts')).audit,
    true,
  );
  withExamples(
    audit,
    ['audit data --recipe coqui-stt --report audit.html', 'audit data --where finding=clipped --examples 100'],
    RECIPE_HELP,
    FILTER_HELP,
  );

  const fix = program
    .command('fix')
    .summary('fix many clips at once')
    .description(
      "Make one fix, on every clip that passes the filter, as one undoable edit. The dataset's own files never change.",
    )
    .argument('<path...>', PATH_HELP);
  fix
    .optionsGroup('Fixes of the text:')
    .option('--replace <text>', 'find this, and put --with in its place')
    .option('--with <text>', 'may be empty; under --regex, $1 is the first group')
    .option('--regex', '--replace is a regular expression')
    .option('--ignore-case', '--replace matches in any letter case')
    .option('--whole-word', '--replace matches only whole words')
    .addOption(new Option('--case <case>', 'change the letter case').choices(['lower', 'upper']))
    .option('--language <tag>', "for --case: follow this language's rules, such as tr")
    .addOption(
      new Option('--unicode <form>', 'change the Unicode form: NFC, NFD, NFKC or NFKD').argParser((form) =>
        form.toUpperCase(),
      ),
    )
    .addOption(
      new Option('--punctuation <mode>', 'remove it, or make curly quotes and dashes plain').choices([
        'remove',
        'simplify',
      ]),
    )
    .option('--keep <marks>', 'for --punctuation: leave these alone')
    .option('--map <from=to>', 'replace a character, also written as U+200B; may be repeated', collect)
    .option('--remove-invisible', 'remove invisible characters that are not spelling')
    .option('--look-alikes', "replace letters that only look like the word's script")
    .option('--remove-markup', 'remove tags and bracketed notes');
  fix
    .optionsGroup('Fixes of the audio, applied whenever it is played or exported:')
    .option('--trim-silence', 'cut silence from both ends')
    .option('--keep-seconds <s>', 'for --trim-silence: leave this much (default: 0.2)', notNegative)
    .option('--loudness <lufs>', 'bring clips to this loudness, or to the dataset\'s "median", without clipping')
    .option('--remove-offset', 'remove DC offset')
    .option('--channel <channel>', 'use one channel: left, right, a number from 0, loudest, or mix')
    .option('--real-duration', 'take the real duration in place of the stated one')
    .option('--reset-audio', 'take all of these off again');
  fix
    .optionsGroup('Other fixes:')
    .option('--speaker <name>', 'set the speaker; an empty name clears it')
    .option('--label <name>', 'set the label')
    .option('--split <name>', 'set the split')
    .option('--exclude', 'leave the clips out of batches and exports')
    .option('--include', 'take them back in')
    .option('--keep-one', 'exclude all but one of each duplicate')
    .option('--accept <code>', 'accept this warning or note, until the clip changes')
    .option('--accept-drafts', "stop marking a model's drafts as model-labelled")
    .option('--reopen <code>', 'take that back')
    .option('--make-splits', 'make train, dev and test, with speakers, sentences and recordings apart')
    .option('--dev-hours <h>', 'for --make-splits', notNegative)
    .option('--test-hours <h>', 'for --make-splits', notNegative)
    .addOption(
      new Option('--share <what...>', 'for --make-splits: let these be in several splits').choices([
        'speakers',
        'sentences',
        'recordings',
      ]),
    )
    .option('--seed <n>', 'for --make-splits', wholeNumber)
    .option('--replay <path>', 'make the bulk fixes of another dataset, project or edits.jsonl here');
  fix.optionsGroup('Options:').option('--dry-run', 'show what would change, and save nothing');
  define(
    fix,
    ['where', 'recipe', 'set', 'column', 'project', 'workers', 'json'],
    async () => (await import('./fix.ts')).fix,
    true,
  );
  withExamples(
    fix,
    [
      'fix data --replace "Mr." --with Mister --dry-run',
      'fix data --where finding=long-silence --trim-silence',
      'fix data --make-splits --dev-hours 2 --test-hours 2',
      'fix release-2 --replay release-1',
    ],
    FILTER_HELP,
  );

  const history = program
    .command('history')
    .summary('list edits, and revert any')
    .description('List every edit, oldest first. Reverting one leaves the later ones in force.')
    .argument('<path...>', PATH_HELP)
    .option('--revert <number>', 'take this edit back', positiveInteger)
    .addOption(
      new Option('--restore <number>', 'make a reverted edit again').argParser(positiveInteger).conflicts('revert'),
    );
  define(history, ['project', 'json'], async () => (await import('./history.ts')).history);
  withExamples(history, ['history data', 'history data --revert 3']);

  const words = program
    .command('words')
    .summary('count words or characters')
    .description('Count the words of the transcripts. The filters word= and char= select their clips.')
    .argument('<path...>', PATH_HELP)
    .option('--characters', 'count characters instead')
    .addOption(
      new Option('--order <order>', 'which come first')
        .choices(['commonest', 'rarest', 'alphabetical'])
        .default('commonest'),
    )
    .option('--search <text>', 'only those that contain this', '');
  define(
    words,
    ['where', 'column', 'project', 'workers', 'json'],
    async () => (await import('./words.ts')).words,
    true,
  );
  withExamples(words, ['words data --characters --order rarest', 'words data --search colou'], FILTER_HELP);
}
