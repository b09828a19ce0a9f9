import { setImmediate as yieldTurn } from 'node:timers/promises';
import { oneAtATime } from '../jobs/one-at-a-time.ts';
import type { Job } from '../jobs/job-board.ts';
import { spanOf } from '../project/catalogue.ts';
import type { Dataset } from '../project/dataset.ts';
import { NOT_EXCLUDED } from '../project/filter.ts';
import type { ChangedKeys } from '../project/follow/follow-source.ts';
import { scanColumns } from '../project/rows/scan-columns.ts';
import type { Recipe } from '../recipes/schema.ts';
import { Vocabulary } from '../recipes/targets.ts';
import { Analyses } from './analyses.ts';
import { Audit, type Update } from './audit.ts';
import { auditedClip, auditedColumns, inSourceOrder, type AuditedClip } from './audited-clip.ts';
import { severityOf } from './checks.ts';
import { checkClip, normsOf, type Norms } from './clip-checks.ts';
import { chooseKept, findTwins, remainingTwins, type Twins } from './copies.ts';
import { withThresholds } from './set-thresholds.ts';

/** What is usual is worked out again once this share of the clips has been edited. Until then only they are checked again. */
const STALE_SHARE = 0.01;
const CLIPS_PER_TURN = 5000;

/** What a search for duplicates found. It holds for as long as no clip has other audio. */
interface Search {
  /** Each of its clips' twins, by `n`. */
  twinsOf: Map<number, Twins>;
  refusal: string | null;
  /** The clips that it compared and that have left the set since. */
  absent: Map<number, AuditedClip>;
}

/** What a run leaves for the next. It changes only at a run's very end, so a run that is cancelled changes nothing. */
interface Known {
  recipeKey: string;
  thresholdsKey: string;
  editsSinceNorms: number;
  search: Search;
  audit: Audit;
}

const hasError = ({ own }: AuditedClip) => own.some((observation) => severityOf(observation) === 'error');

/** Keeps a dataset's findings in step with its edits, its recipe and its thresholds. */
export class Auditor {
  readonly analyses: Analyses;
  /** Thresholds to use in place of the project's, for one command. Null is the automatic value. */
  trialThresholds: Record<string, number | null> = {};
  private known: Known | null = null;
  /** The clips that have been edited since the last run: their keys, by source. */
  private edited: { source: number; keys: ChangedKeys }[] = [];
  private followedRevision = -1;
  private readonly inTurn = oneAtATime();

  constructor(private readonly dataset: Dataset) {
    this.analyses = new Analyses(dataset.projects[0].cacheFolder);
    dataset.edits.listeners.push((source, keys) => this.edited.push({ source, keys }));
  }

  /** The last result, which may be out of date. */
  get last(): Audit | null {
    return this.known?.audit ?? null;
  }

  /** What it goes by. The thresholds are those that have been set. */
  settings(): { recipe: Recipe; thresholds: Record<string, number> } {
    const { trialRecipe, recipe, projects } = this.dataset;
    return {
      recipe: trialRecipe ?? recipe,
      thresholds: withThresholds(projects[0].settings.thresholds, this.trialThresholds),
    };
  }

  /** Starts on the edits that have been made since the last run. One that was cancelled or failed waits for the next edit. */
  followEdits(): void {
    const { editRevision } = this.dataset;
    if (this.edited.length === 0 || this.followedRevision === editRevision) return;
    this.followedRevision = editRevision;
    this.current().catch(() => {});
  }

  /** The findings as of the edits that the dataset has taken up. */
  async current(): Promise<Audit> {
    await this.dataset.measure();
    return this.inTurn(async () => {
      const { recipe, thresholds } = this.settings();
      const [recipeKey, thresholdsKey] = [JSON.stringify(recipe), JSON.stringify(thresholds)];
      while (
        this.edited.length > 0 ||
        this.known?.recipeKey !== recipeKey ||
        this.known.thresholdsKey !== thresholdsKey
      ) {
        const edits = this.edited.length;
        const known = await this.dataset.run('Auditing', 'clips', (job) => this.run(recipe, thresholds, job));
        await known.audit.publish();
        this.known = known;
        this.edited = this.edited.slice(edits);
      }
      return this.known.audit;
    });
  }

  private async run(recipe: Recipe, thresholds: Record<string, number>, job: Job): Promise<Known> {
    const { dataset } = this;
    const [recipeKey, thresholdsKey] = [JSON.stringify(recipe), JSON.stringify(thresholds)];
    const before = this.known?.recipeKey === recipeKey ? this.known : null;
    const editsSinceNorms = this.edited.reduce(
      (sum, { keys }) => sum + (keys?.length ?? Infinity),
      before?.editsSinceNorms ?? 0,
    );
    const isSmallStep =
      before?.thresholdsKey === thresholdsKey && editsSinceNorms < before.audit.clips.size * STALE_SHARE;

    let clips = isSmallStep ? await this.readEdited() : await this.readAll();
    const fresh = [...clips.values()].filter((clip) => clip !== null);
    const hasNewAudio = await this.analyse(fresh, before, recipe, job);
    const norms = isSmallStep
      ? await this.withVocabularyFor(fresh, before.audit.norms)
      : await normsOf(dataset, fresh, recipe, thresholds);
    for (const [index, clip] of fresh.entries()) {
      clip.own = checkClip(clip, norms);
      if (index % CLIPS_PER_TURN === CLIPS_PER_TURN - 1) await yieldTurn(undefined, { signal: job.signal });
    }

    const goesOn = isSmallStep && !hasNewAudio;
    if (isSmallStep && hasNewAudio) clips = new Map([...before.audit.clips, ...clips]);
    const clipOf = (n: number) => (clips.has(n) || !goesOn ? clips.get(n) : before.audit.clips.get(n));
    const search = before && !hasNewAudio ? before.search : await searchTwins(clips, job.signal);
    const copies: Update['copies'] = new Map();
    for (const n of clips.keys()) {
      const twins = search.twinsOf.get(n);
      if (!twins || copies.has(twins)) continue;
      const groups = await remainingTwins(twins, clipOf, job.signal);
      copies.set(
        twins,
        groups.map((group) => chooseKept(group, clipOf, recipe, hasError)),
      );
    }

    if (search === before?.search)
      for (const n of goesOn ? clips.keys() : before.audit.clips.keys())
        if (!clipOf(n) && before.audit.clips.has(n)) search.absent.set(n, before.audit.clips.get(n)!);
    const audit = goesOn ? before.audit : new Audit(dataset, norms, Object.keys(thresholds), search.refusal);
    audit.update({ clips, copies, norms });
    return { recipeKey, thresholdsKey, editsSinceNorms: isSmallStep ? editsSinceNorms : 0, search, audit };
  }

  private async readAll(): Promise<Update['clips']> {
    const clips: Update['clips'] = new Map();
    for await (const rows of scanColumns(this.dataset.catalogue, auditedColumns, [NOT_EXCLUDED]))
      for (const row of rows) clips.set(row.n, auditedClip(row));
    return clips;
  }

  private async readEdited(): Promise<Update['clips']> {
    const clips: Update['clips'] = new Map();
    for (const { source, keys } of [...this.edited])
      for (const { hidden, ...row } of await this.dataset.catalogue.withKeys(auditedColumns, source, keys ?? []))
        clips.set(row.n, hidden || row.excluded ? null : auditedClip(row));
    return clips;
  }

  /** Says whether any of the clips has audio that the last search did not see. */
  private async analyse(clips: AuditedClip[], before: Known | null, recipe: Recipe, job: Job): Promise<boolean> {
    const unknown = clips.filter((clip) => {
      if (clip.row.audio === null || clip.row.problemCode !== null) return false;
      const old = before?.audit.clips.get(clip.row.n) ?? before?.search.absent.get(clip.row.n);
      if (!old || JSON.stringify(spanOf(old.row)) !== JSON.stringify(spanOf(clip.row))) return true;
      Object.assign(clip, { analysis: old.analysis, failure: old.failure });
      return false;
    });
    if (unknown.length === 0) return false;
    const spans = unknown.map(({ row }) => spanOf(row));
    const results = await this.analyses.of(spans, recipe, this.dataset.runtime.background, job);
    results.forEach((result, index) =>
      Object.assign(unknown[index]!, 'code' in result ? { failure: result } : { analysis: result }),
    );
    return true;
  }

  /** An alphabet or a list of classes that comes from the data grows with an edit. */
  private async withVocabularyFor(clips: AuditedClip[], norms: Norms): Promise<Norms> {
    const { recipe, vocabulary } = norms.recipe;
    if (clips.every(({ row }) => !('code' in vocabulary.targetsOf(row)))) return norms;
    return { ...norms, recipe: { ...norms.recipe, vocabulary: await Vocabulary.load(this.dataset, recipe) } };
  }
}

async function searchTwins(clips: Update['clips'], signal: AbortSignal): Promise<Search> {
  const present = [...clips.values()].filter((clip) => clip !== null);
  const { groups, refusal } = await findTwins(present.sort(inSourceOrder), signal);
  const twinsOf = new Map<number, Twins>();
  for (const twins of groups) for (const { n } of twins) twinsOf.set(n, twins);
  return { twinsOf, refusal, absent: new Map() };
}

const auditors = new WeakMap<Dataset, Auditor>();

export function auditorOf(dataset: Dataset): Auditor {
  if (!auditors.has(dataset)) auditors.set(dataset, new Auditor(dataset));
  return auditors.get(dataset)!;
}
