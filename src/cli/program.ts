// The commands and their help.
import { Command, Option } from 'commander';
import {
  audioCodecs,
  clipOrders,
  DEFAULT_SHARD_MEGABYTES,
  exportFormats,
  formatFacts,
  storeChoices,
  wordTimeFormats,
} from '../export/options.ts';
import { mappedFields } from '../formats/source.ts';
import { version } from '../version.ts';
import { addAuditCommands } from './audit-commands.ts';
import { addAugmentCommands, addChainOptions, copyNumber } from './augment-commands.ts';
import {
  define,
  FILTER_HELP,
  number,
  options,
  PATH_HELP,
  positive,
  positiveInteger,
  RECIPE_HELP,
  withExamples,
} from './define.ts';
import { addCheckCommands } from './check-commands.ts';
import { addClusterOptions, CLUSTER_HELP } from './cluster-options.ts';
import { addDraftCommands } from './draft-commands.ts';
import { addSplitCommands } from './split-commands.ts';

const FORMAT_HELP = `
Formats:
${exportFormats.map((name) => `  ${name.padEnd(16)}${formatFacts[name].description}`).join('\n')}`;

export function createProgram(): Command {
  const program = new Command('earmark')
    .description('Look at, fix and export speech and audio training sets.')
    .version(version)
    .exitOverride()
    .showHelpAfterError('Add --help to see what is expected.')
    .addHelpText(
      'after',
      '\nExit status: 0 for success, 1 if errors were found in the data, 2 if the command could not run.',
    );

  const ls = program
    .command('ls')
    .summary('list clips')
    .description('List clips with their edits applied. Bad rows and files go to standard error.');
  ls.argument('<path...>', PATH_HELP)
    .option('--sort <field>', 'order by a field; "-duration" puts the longest first')
    .option('--summary', 'print totals, speakers, rates and characters instead of clips');
  define(ls, ['where', 'column', 'project', 'workers', 'json'], async () => (await import('./ls.ts')).ls, true);
  withExamples(ls, ['ls data/train.json --where "duration>20"', 'ls recordings --sort -duration --json'], FILTER_HELP);

  const edit = program
    .command('edit')
    .summary('fix a transcript, or exclude a clip')
    .description("Make one undoable edit. It is saved in the dataset's project; the dataset's own files never change.");
  edit.argument('<path>', 'a dataset or a project').argument('[id]', 'the clip, as ls prints it');
  edit.option('--text <text>', 'replace its transcript').option('--exclude', 'leave it out of batches and exports');
  edit.addOption(new Option('--include', 'take it back in').conflicts('exclude'));
  edit.addOption(new Option('--undo', 'take back the last edit').conflicts(['text', 'exclude', 'include', 'redo']));
  edit.addOption(new Option('--redo', 'make the last undone edit again').conflicts(['text', 'exclude', 'include']));
  define(edit, ['column', 'project', 'json'], async () => (await import('./edit.ts')).edit);
  withExamples(edit, [
    'edit data wavs/0012.wav --text "the kettle is on"',
    'edit data wavs/0013.wav --exclude',
    'edit data --undo',
  ]);

  addAuditCommands(program);
  addDraftCommands(program);
  addCheckCommands(program);

  const features = program
    .command('features')
    .summary("write one clip's features")
    .description(
      "Write one audio file's features as float32, time first. A recipe without features gives its waveform.",
    );
  features
    .argument('<file>', 'an audio file')
    .requiredOption('--recipe <recipe>', "a recipe's name or file")
    .requiredOption('-o, --output <file.npy>', 'where to write');
  features.option('--second', "write the recipe's second features, such as Tacotron's linear spectrogram");
  define(features, ['set', 'device', 'json'], async () => (await import('./features.ts')).features);
  withExamples(features, ['features clip.flac --recipe kaldi-fbank -o clip.npy'], RECIPE_HELP);

  const batches = program
    .command('batches')
    .summary('show padding per batch')
    .description("Show how much of each batch is padding. Settings that are not given are the recipe's.");
  batches.argument('<path...>', PATH_HELP).addOption(options.recipe());
  batches.option(
    '--sampler <sampler>',
    "in-order, random, duration, text-length, buckets, segments, or ESPnet's unsorted, sorted, folded, length or numel",
  );
  batches
    .option('--batch-size <n>', 'clips in a batch', positiveInteger)
    .option('--max-seconds <s>', 'padded seconds in a batch; implies --sampler buckets', positive);
  batches.option('--buckets <n>', 'how many duration buckets; implies --sampler buckets', positiveInteger);
  batches
    .option(
      '--copies <n>',
      'augmented copies of each training clip (default: 1 if there are augmentations)',
      copyNumber(0),
    )
    .option('--compare', 'set every sampler side by side')
    .option('--plan', 'find the best bucket edges, with settings for Lhotse and NeMo');
  define(
    batches,
    ['set', 'where', 'column', 'epoch', 'evaluation', 'project', 'workers', 'json'],
    async () => (await import('./batches.ts')).batches,
    true,
  );
  withExamples(
    batches,
    [
      'batches data --recipe kaldi-fbank --sampler random --batch-size 32',
      'batches data --max-seconds 600 --buckets 20 --plan',
    ],
    RECIPE_HELP,
    FILTER_HELP,
  );

  addSplitCommands(program);
  addAugmentCommands(program);

  const exporter = program
    .command('export')
    .summary('write shards')
    .description(
      'Write shards, with a report that accounts for every clip. Only files of an earlier export are ever replaced.',
    );
  exporter
    .argument('[path...]', PATH_HELP)
    .addOption(new Option('--format <format>', 'see below').choices(exportFormats));
  exporter.requiredOption('-o, --output <dir>', 'the folder to write to').addOption(options.recipe());
  exporter.addOption(
    new Option('--store <what>', "what shards hold (default: the recipe's features, or audio if it has none)").choices(
      storeChoices,
    ),
  );
  exporter.addOption(
    new Option('--audio <codec>', 'how audio is stored (default: flac if the dataset is, else wav)').choices(
      audioCodecs,
    ),
  );
  exporter.addOption(
    new Option('--order <order>', 'bucketed puts clips of like duration in a shard')
      .choices(clipOrders)
      .default('source'),
  );
  exporter
    .option('--shard-clips <n>', 'the most clips in a shard', positiveInteger)
    .option('--shard-mb <mb>', 'the most megabytes in a shard', positive, DEFAULT_SHARD_MEGABYTES);
  exporter.addOption(
    new Option(
      '--word-times <as>',
      "also write each word's time; lhotse and shar then hold them as alignments too",
    ).choices(wordTimeFormats),
  );
  exporter.option('--model <source>', "for --word-times: a CTC model (default: the last check's)");
  addChainOptions(exporter);
  exporter.option(
    '--copies <n>',
    'augmented copies of each training clip, beside it (default: 1 if there are augmentations)',
    copyNumber(0),
  );
  define(
    exporter,
    ['set', 'where', 'column', 'epoch', 'evaluation', 'device', 'project', 'workers', 'json'],
    async () => (await import('./export.ts')).exportShards,
    true,
  );
  addClusterOptions(exporter);
  withExamples(
    exporter,
    [
      'export data --format webdataset -o shards',
      'export data --format tfrecord --recipe coqui-stt --store both -o shards',
      'export data --format npz --recipe espnet --set batching.batchSize=8 -o batches',
      'export data --format nemo --augment speed "noise[p=0.5,snr=15~5]" --copies 2 -o augmented',
      'export data --format lhotse --word-times textgrid -o aligned',
      'export data/train.json --format source -o corrected',
    ],
    CLUSTER_HELP,
    FORMAT_HELP,
    RECIPE_HELP,
    FILTER_HELP,
  );

  const verify = program
    .command('verify')
    .summary('check an export against its report')
    .description('Compare every file with its checksum, then open the export and count its clips and hours.');
  verify.argument('<dir>', "an export's folder");
  define(verify, ['workers', 'json'], async () => (await import('./verify.ts')).verify, true);
  withExamples(verify, ['verify shards']);

  const columns = program
    .command('columns')
    .summary("show how a table's columns are read")
    .description(
      'Show which column of a CSV, TSV or JSONL file is taken for what, and its first clips. Nothing is saved: give the same --column flags once to another command.',
    );
  columns.argument('<file>', 'a table');
  define(columns, ['column', 'json'], async () => (await import('./columns.ts')).columns);
  withExamples(
    columns,
    [
      'columns clips.csv',
      'ls clips.csv --column audio=wav --column text=sentence --column speaker=',
      'ls clips.csv --column auto',
    ],
    `\nFields: ${mappedFields.join(' ')}\n  An empty name means no column. With no header, columns are 1, 2 and so on. "auto" forgets the mapping.`,
  );

  const relocate = program
    .command('relocate')
    .summary('find audio that has moved')
    .description(
      'Point a dataset at audio that has moved. It is remembered in the project; the manifest does not change.',
    );
  relocate
    .argument('<path...>', PATH_HELP)
    .option('--to <dir>', 'where the audio is now')
    .option('--from <prefix>', 'the start of the old paths (default: worked out)');
  relocate.addOption(new Option('--reset', "go back to the manifest's own paths").conflicts(['to', 'from']));
  define(relocate, ['project', 'workers', 'json'], async () => (await import('./relocate.ts')).relocateAudio, true);
  withExamples(relocate, [
    'relocate train.json --to /mnt/corpus',
    'relocate train.json --from /old/disk --to /new/disk',
  ]);

  const recipe = program
    .command('recipe')
    .summary('list, print, save or choose recipes')
    .description(
      'Without a name, list the recipes. With one, print it in full, as a file that you can edit or pass on.',
    );
  recipe
    .argument('[recipe]', "a recipe's name or file")
    .option('--save <name>', 'keep it among your own recipes')
    .option('--use <path>', "make it this dataset's recipe");
  define(recipe, ['set', 'project', 'json'], async () => (await import('./recipe.ts')).recipe);
  withExamples(recipe, [
    'recipe coqui-stt > mine.json',
    'recipe kaldi-fbank --set features.mel.bands=40 --save fbank-40',
    'recipe whisper --use data',
  ]);

  const serve = program
    .command('serve')
    .summary('use Earmark in a browser')
    .description(
      'Serve the window on loopback, and print its address. For data on another machine, forward the port with ssh -L.',
    );
  serve.argument('[path...]', PATH_HELP).option(
    '--port <n>',
    'the port (default: any free one)',
    number((value) => Number.isInteger(value) && value >= 0 && value < 65_536, 'a port number'),
  );
  define(serve, ['column', 'project', 'workers', 'json'], async () => (await import('./serve.ts')).serve);
  withExamples(serve, ['serve data --port 8731']);

  const doctor = program
    .command('doctor')
    .summary('check this installation')
    .description('Print versions, decoders and devices, and why any is unusable.');
  define(doctor, ['json'], async () => (await import('./doctor.ts')).doctor);
  return program;
}
