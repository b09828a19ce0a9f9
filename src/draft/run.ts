// Gives clips that have no transcript a model's draft.
import { isEnglish } from '../align/alphabet.ts';
import { freemem, totalmem } from 'node:os';
import { join } from 'node:path';
import { AnalysisCache } from '../audit/analysis-cache.ts';
import { UserError } from '../errors.ts';
import { CRASH_MESSAGE, runInOrder } from '../jobs/in-order.ts';
import type { Job } from '../jobs/job-board.ts';
import { Pool } from '../jobs/pool.ts';
import { NO_AUDIO, spanColumns, spanOf, type Selected } from '../project/catalogue.ts';
import type { Dataset } from '../project/dataset.ts';
import { textChange } from '../project/editor.ts';
import { NOT_EXCLUDED, type Condition } from '../project/filter.ts';
import { stampOf } from '../project/stamp.ts';
import { formatCount, formatDuration } from '../units.ts';
import { prepareDraftModel, type DraftModel } from './model.ts';
import type { DraftReport, Undrafted } from './report.ts';
import type { Reading } from './whisper.ts';

/** A clip is decoded whole, and nobody corrects a longer draft. */
const LONGEST_CLIP_SECONDS = 1800;
/** Each wait for a save is so many times the one before, so that even a long run is a few steps of the history. */
const SAVES = { growth: 4, longestWaitSeconds: 3600 };
/** What a worker takes, beside its graphs twice over while they load. */
const WORKER_BYTES = 400e6;

export const DRAFT_JOB = ['Drafting', 'clips'] as const;

export interface DraftRequest {
  filter: Condition[];
  /** A name on the hub or a folder. Null is the usual Whisper. */
  model: string | null;
  /** A code such as "fr". Null takes each clip's own from the source, or else lets the model tell. */
  language: string | null;
  /** Also replaces drafts that nobody has accepted. */
  redraft: boolean;
}

const columns = [...spanColumns, 'id', 'key', 'source', 'text', 'sourceText', 'draftBy'] as const;
const allColumns = [...columns, 'duration', 'problem', 'extra'] as const;
type Row = Selected<(typeof allColumns)[number]>;

const isOpen = ({ text, draftBy }: Pick<Row, 'text' | 'draftBy'>, redraft: boolean) =>
  !text?.trim() || (redraft && draftBy !== null);

/** The clips that a run would draft. */
async function clipsToDraft(dataset: Dataset, { filter, redraft }: Pick<DraftRequest, 'filter' | 'redraft'>) {
  await dataset.measure();
  const wanted: Condition = { field: 'is', op: '=', values: redraft ? ['untranscribed', 'draft'] : ['untranscribed'] };
  return dataset.catalogue.select(allColumns, [...filter, wanted, NOT_EXCLUDED]);
}

/** "fr" from "fr", "fr-CA" or "French". */
function languageAmong(languages: string[], wanted: string): string | undefined {
  const name = wanted.trim().toLowerCase();
  const code = languages.find((each) => each === name.split(/[-_]/)[0]);
  if (code || name.length < 4) return code;
  const names = new Intl.DisplayNames('en', { type: 'language' });
  return languages.find((each) => names.of(each)?.toLowerCase() === name);
}

function languageChooser(
  { name, languages, drafter }: DraftModel,
  wanted: string | null,
): (clip: Row) => string | null {
  if (wanted === null) {
    return ({ extra }) => {
      const { lang, language, locale } = JSON.parse(extra ?? '{}') as Record<string, unknown>;
      const stated = lang ?? language ?? locale;
      return (typeof stated === 'string' && languageAmong(languages, stated)) || null;
    };
  }
  const isEnglishOnly = drafter.kind === 'whisper' ? languages.length === 0 : isEnglish(drafter.model.alphabet);
  const code = languageAmong(isEnglishOnly ? ['en'] : languages, wanted);
  if (code) return () => code;
  const known = languages.length > 0 ? `It knows ${[...languages].sort().join(' ')}.` : 'It knows only one language.';
  throw new UserError('bad-request', `${name} cannot be told to write "${wanted}". ${known}`);
}

/** A clip that was typed, cut or trimmed while the model listened is left as it now is. */
async function save(dataset: Dataset, drafts: [Row, string][], by: string, redraft: boolean) {
  const saved = new Set<Row>();
  await dataset.editor.commit(async () => {
    const changes = [];
    for (const source of dataset.projects.keys()) {
      const own = drafts.filter(([clip]) => clip.source === source);
      const rows = await dataset.catalogue.withKeys(
        columns,
        source,
        own.map(([{ key }]) => key),
      );
      const byKey = new Map(rows.map((row) => [row.key, row]));
      changes[source] = own.flatMap(([clip, text]) => {
        const now = byKey.get(clip.key);
        if (!now || now.hidden || !isOpen(now, redraft) || spanColumns.some((name) => now[name] !== clip[name]))
          return [];
        saved.add(clip);
        return now.text === text && now.draftBy === by ? [] : { ...textChange(now, text), draftBy: by };
      });
    }
    return { title: `Draft ${formatCount(changes.flat().length, 'clip')} with ${by}`, changes };
  });
  return saved;
}

function reasonToPass({ audio, problem, duration }: Row): Omit<Undrafted, 'id'> | null {
  if (audio === null || problem !== null) return { code: 'broken', message: problem ?? NO_AUDIO };
  if (duration! <= LONGEST_CLIP_SECONDS) return null;
  return { code: 'too-long', message: `It lasts ${formatDuration(duration!)}. Split it first.` };
}

export interface DraftWatcher {
  /** When the first drafts are saved. All are in the cache at once. */
  firstSaveSeconds: number;
  onSaved?(drafts: { id: string; text: string; language: string | null; draftBy: string }[]): Promise<void>;
}

/** Cancelling saves what has been drafted, and resolves. */
export async function draftClips(
  dataset: Dataset,
  request: DraftRequest,
  job: Job,
  watcher: DraftWatcher,
): Promise<DraftReport> {
  const model = await prepareDraftModel(dataset.runtime, request.model);
  const languageOf = languageChooser(model, request.language);
  const clips = await clipsToDraft(dataset, request);
  const report: DraftReport = { model: model.name, drafted: 0, remaining: clips.length, languages: {}, undrafted: [] };
  const cache = await AnalysisCache.open<Reading>(join(dataset.projects[0].cacheFolder, 'drafts.log'));
  const pass = ({ id }: Row, reason: Omit<Undrafted, 'id'>) => report.undrafted.push({ id, ...reason });
  const advance = () => job.progress(clips.length - --report.remaining, clips.length);

  let waiting: [Row, Reading][] = [];
  const take = (clip: Row, reading: Reading) => {
    if (reading.text) waiting.push([clip, reading]);
    else pass(clip, { code: reading.text === null ? 'looped' : 'no-speech', message: null });
  };
  const flush = async () => {
    const batch = waiting;
    waiting = [];
    if (batch.length === 0) return;
    const saved = await save(
      dataset,
      batch.map(([clip, { text }]) => [clip, text!]),
      model.name,
      request.redraft,
    );
    for (const [clip] of batch) if (!saved.has(clip)) pass(clip, { code: 'changed', message: null });
    const drafts = batch.flatMap(([clip, { text, language }]) => {
      if (!saved.has(clip)) return [];
      if (language) report.languages[language] = (report.languages[language] ?? 0) + 1;
      return { id: clip.id, text: text!, language, draftBy: model.name };
    });
    report.drafted += drafts.length;
    await watcher.onSaved?.(drafts);
  };

  const orders = [];
  job.progress(0, clips.length);
  for (const clip of clips) {
    const reason = reasonToPass(clip);
    if (reason) {
      pass(clip, reason);
      advance();
      continue;
    }
    const order = { span: spanOf(clip), seconds: clip.duration!, language: languageOf(clip) };
    orders.push({ clip, order, key: JSON.stringify([model.key, stampOf(clip.audio!), order]) });
  }
  cache.want(orders.map(({ key }) => key));
  const due = orders.filter(({ clip, key }) => {
    const known = cache.get(key);
    if (!known) return true;
    take(clip, known);
    advance();
    return false;
  });

  // Workers of its own leave the others free, stop at once on a cancellation, and give the model's memory back.
  const room = Math.floor(Math.max(freemem(), totalmem() / 4) / (2 * model.bytes + WORKER_BYTES));
  const pool = new Pool(Math.max(1, Math.min(dataset.runtime.background.size, room)));
  job.signal.addEventListener('abort', () => pool.close());
  let [waitSeconds, savedMs] = [watcher.firstSaveSeconds, performance.now()];
  try {
    for await (const { items, output } of runInOrder(due, {
      chunkSize: 1,
      workers: pool.size,
      signal: job.signal,
      run: ([item]) => pool.run('draftClip', { drafter: model.drafter, ...item!.order }),
      countOf: () => 1,
    })) {
      const { clip, key } = items[0]!;
      if (output && 'text' in output) {
        cache.add([[key, output]]);
        take(clip, output);
      } else pass(clip, { code: 'broken', message: output?.message ?? CRASH_MESSAGE });
      advance();
      if (performance.now() - savedMs < waitSeconds * 1000) continue;
      await flush();
      [waitSeconds, savedMs] = [Math.min(waitSeconds * SAVES.growth, SAVES.longestWaitSeconds), performance.now()];
    }
  } catch (error) {
    if (!job.signal.aborted) throw error;
  } finally {
    pool.close();
    await flush();
  }
  return report;
}
