import { readdir, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { downsampleLabels } from '../batching/crop.ts';
import type { OutputFile } from '../export/writer.ts';
import type { ClipRow } from '../project/catalogue.ts';
import type { Dataset } from '../project/dataset.ts';
import { flagSql } from '../project/rows/filter-sql.ts';
import { describeCharacter } from '../text/characters.ts';
import { ctcFramesNeeded } from '../text/ctc.ts';
import { loadFrameLabels } from '../text/frame-labels.ts';
import { loadTokenizer, type Tokenizer } from '../text/tokenizer.ts';
import { alphabetSample } from './alphabet-sample.ts';
import { EXCLUDED, type Reason } from './left-out.ts';
import type { Recipe } from './schema.ts';
import { arraysOf, type TokenDemands } from './shapes.ts';

/** What the model should say about one clip. */
export interface Targets extends TokenDemands {
  tokens: ArrayLike<number>;
  classId: number;
  speakerId: number;
}

export const targetColumns = ['id', 'key', 'text', 'speaker', 'label', 'excluded'] as const;
type FrameLabels = Awaited<ReturnType<typeof loadFrameLabels>>;

const asJson = (name: string, ids: Map<string, number>): OutputFile => ({
  name,
  content: `${JSON.stringify(Object.fromEntries(ids), null, 2)}\n`,
});

/**
 * A recipe's tokenizer, classes and speakers for one dataset. They are built from every clip, whatever is being
 * exported, so that the train and test exports of one dataset agree on their ids.
 */
export class Vocabulary {
  tokenizer: Tokenizer | null = null;
  frameLabels: FrameLabels | null = null;
  /** The keys of clips whose start has been edited, so that their frame labels no longer line up. */
  private moved = new Set<string>();
  private classIds: Map<string, number> | null = null;
  private speakerIds: Map<string, number> | null = null;

  private constructor(private readonly recipe: Recipe) {}

  static async load(dataset: Dataset, recipe: Recipe): Promise<Vocabulary> {
    await dataset.read;
    const { catalogue } = dataset;
    const vocabulary = new Vocabulary(recipe);
    if (recipe.text) {
      // A set with no transcripts at all is unlabelled audio. In any other, a clip without one is a fault.
      const { text } = recipe;
      const [any] = await catalogue.database.all(`SELECT n FROM clips WHERE NOT ${flagSql.untranscribed} LIMIT 1`);
      if (any) vocabulary.tokenizer = await loadTokenizer(text, () => alphabetSample(catalogue, text));
    }
    const labelFile =
      recipe.frameLabels && (recipe.frameLabels.file ?? (await labelFileBeside(dataset.projects[0].source.path)));
    if (labelFile) {
      const sql = 'SELECT key FROM listed JOIN originals USING (n) WHERE n >= 0 AND listed.start <> originals.start';
      vocabulary.moved = new Set((await catalogue.database.all<{ key: string }>(sql)).map(({ key }) => key));
      const keys = (await catalogue.select(['key'])).map(({ key }) => key);
      vocabulary.frameLabels = await loadFrameLabels(
        { file: labelFile, tokensFile: recipe.frameLabels!.tokensFile },
        keys,
      );
    }
    if (recipe.classes) {
      const rows = await catalogue.database.all<{ name: string; number: string | null }>(
        "SELECT DISTINCT label AS name, extra ->> 'target' AS number FROM clips WHERE label IS NOT NULL ORDER BY name",
      );
      vocabulary.classIds = recipe.classes.names
        ? new Map(recipe.classes.names.map((name, id) => [name, id]))
        : numbered(rows);
    }
    if (
      Object.values({ ...recipe.shards.fields }).includes('speakerId') ||
      Object.values(arraysOf(recipe)).includes('speakerId')
    ) {
      const sql = 'SELECT DISTINCT speaker AS name, NULL AS number FROM clips WHERE speaker IS NOT NULL ORDER BY name';
      vocabulary.speakerIds = numbered(await catalogue.database.all(sql));
    }
    return vocabulary;
  }

  /** Classes of token, with the blank. */
  get size(): number {
    return (this.tokenizer ?? this.frameLabels)?.size ?? 0;
  }

  /** What the recipe needs before anything can be exported. Padding can be studied without it. */
  get lacks(): string | null {
    if (!this.recipe.frameLabels || this.frameLabels) return null;
    return 'This recipe needs frame labels. Name their file in frameLabels.file, or put one text.km file beside the dataset.';
  }

  /** What an export saves beside its shards, so that their ids can be read back. */
  files(): OutputFile[] {
    return [
      ...((this.tokenizer ?? this.frameLabels)?.files() ?? []),
      ...(this.classIds ? [asJson('classes.json', this.classIds)] : []),
      ...(this.speakerIds ? [asJson('speakers.json', this.speakerIds)] : []),
    ];
  }

  /** Or the reason to leave the clip out that can be told without its audio. */
  targetsOf(clip: Pick<ClipRow, (typeof targetColumns)[number]>): Targets | Reason {
    if (clip.excluded) return EXCLUDED;
    const speakerId = this.speakerIds?.get(clip.speaker ?? '') ?? -1;
    const targets: Targets = {
      tokens: [],
      tokenCount: 0,
      ctcFrames: 0,
      labelCount: 0,
      classId: this.classIdOf(clip.label) ?? -1,
      speakerId,
    };
    if (this.classIds && targets.classId < 0) {
      return {
        code: 'no-label',
        message: clip.label === null ? 'It has no label.' : `"${clip.label}" is not one of the recipe's classes.`,
      };
    }
    if (this.tokenizer) {
      const { ids, unknown, empty } = this.tokenizer.encode(clip.text ?? '');
      if (unknown.length > 0)
        return { code: 'outside-alphabet', message: `The alphabet lacks ${unknown.map(nameCharacter).join(', ')}.` };
      if (empty)
        return {
          code: 'no-text',
          message: clip.text?.trim() ? 'Normalising leaves nothing of its transcript.' : 'It has no transcript.',
        };
      targets.tokens = ids;
      if (this.recipe.limits.ctc) targets.ctcFrames = ctcFramesNeeded(ids);
    } else if (this.frameLabels) {
      const labels = this.frameLabels.labelsOf(clip.key);
      if (!labels?.length) return { code: 'no-label', message: 'The label file has no labels for it.' };
      if (this.moved.has(clip.key))
        return { code: 'labels-do-not-fit', message: 'Its start has moved since its labels were made.' };
      targets.labelCount = labels.length;
      targets.tokens = downsampleLabels(labels, this.recipe.frameLabels!.downsampling);
    }
    targets.tokenCount = targets.tokens.length;
    return targets;
  }

  classIdOf(label: string | null): number | undefined {
    return label === null ? undefined : this.classIds?.get(label);
  }
}

/** Keeps the source's own numbers where each name has one, or is one. Otherwise counts from 0. */
function numbered(rows: { name: string; number: string | null }[]): Map<string, number> {
  const names = [...new Set(rows.map(({ name }) => name))];
  const own = rows.map(
    ({ name, number }) => [name, /^\d{1,9}$/.test(number ?? name) ? Number(number ?? name) : NaN] as const,
  );
  const distinct = new Set(own.map(([, id]) => id));
  const isOneToOne = !distinct.has(NaN) && distinct.size === rows.length && names.length === rows.length;
  return new Map(isOneToOne ? own.sort((a, b) => a[1] - b[1]) : names.map((name, id) => [name, id]));
}

function nameCharacter(character: string): string {
  const { name, codePoint } = describeCharacter(character);
  return `${name ?? `"${character}"`} (${codePoint})`;
}

async function labelFileBeside(sourcePath: string): Promise<string | null> {
  const folder = (await stat(sourcePath)).isDirectory() ? sourcePath : dirname(sourcePath);
  const names = (await readdir(folder)).filter((name) => /^text\.km|\.km$/.test(name));
  return names.length === 1 ? join(folder, names[0]!) : null;
}
