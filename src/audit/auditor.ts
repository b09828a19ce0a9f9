import { setImmediate as yieldTurn } from 'node:timers/promises';
import { oneAtATime } from '../jobs/one-at-a-time.ts';
import type { Job } from '../jobs/job-board.ts';
import { spanOf } from '../project/catalogue.ts';
import type { Dataset } from '../project/dataset.ts';
import { NOT_EXCLUDED } from '../project/filter.ts';
import type { ChangedKeys } from '../project/follow-source.ts';
import type { Recipe } from '../recipes/schema.ts';
import { Vocabulary } from '../recipes/targets.ts';
import { Analyses } from './analyses.ts';
import { Audit } from './audit.ts';
import { auditedClip, auditedColumns, type AuditedClip } from './audited-clip.ts';
import { severityOf } from './checks.ts';
import { checkClip, normsOf, type Norms } from './clip-checks.ts';
import { chooseKept, findTwins, remainingTwins, type Twins } from './copies.ts';
import { checkDatasetAgainstRecipe } from './recipe-checks.ts';
import { checkSet } from './set-checks.ts';
import { withThresholds } from './set-thresholds.ts';

/** What is usual is worked out again once this share of the clips has been edited. Until then only they are checked again. */
const STALE_SHARE = 0.01;
const CLIPS_PER_TURN = 5000;

/** What a run leaves for the next. It is replaced whole, so a run that is cancelled changes nothing. */
interface Known {
  recipeKey: string;
  thresholdsKey: string;
  clips: Map<number, AuditedClip>;
  norms: Norms;
  editsSinceNorms: number;
  twins: { groups: Twins[]; refusal: string | null };
  audit: Audit;
}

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
        await known.audit.publish(this.last);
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
    const isSmallStep = before?.thresholdsKey === thresholdsKey && editsSinceNorms < before.clips.size * STALE_SHARE;

    const { clips, fresh } = isSmallStep ? await this.readEdited(before.clips) : await this.readAll();
    const hasNewAudio = await this.analyse(fresh, before?.clips, recipe, job);
    const all = [...clips.values()];
    const norms = isSmallStep
      ? await this.withVocabularyFor(fresh, before.norms)
      : await normsOf(dataset, all, recipe, thresholds);
    for (const [index, clip] of fresh.entries()) {
      clip.own = checkClip(clip, norms);
      if (index % CLIPS_PER_TURN === CLIPS_PER_TURN - 1) await yieldTurn(undefined, { signal: job.signal });
    }

    const twins =
      before && !hasNewAudio
        ? { ...before.twins, groups: await remainingTwins(before.twins.groups, clips, job.signal) }
        : await findTwins(all, job.signal);
    const hasError = ({ own }: AuditedClip) => own.some((observation) => severityOf(observation) === 'error');
    const copies = twins.groups.map((group) => chooseKept(group, clips, recipe, hasError));
    const across = checkSet(all, copies, recipe, norms.thresholds.classRatio);
    if (twins.refusal)
      across.whole.push({
        code: 'duplicates-not-sought',
        message: twins.refusal,
        observed: 'too much audio',
        expected: 'less',
      });
    across.whole.push(...checkDatasetAgainstRecipe(norms.recipe, norms.files));
    const audit = new Audit(dataset, { clips, copies, across, norms, thresholdsSet: Object.keys(thresholds) });
    return { recipeKey, thresholdsKey, clips, norms, editsSinceNorms: isSmallStep ? editsSinceNorms : 0, twins, audit };
  }

  private async readAll() {
    const fresh = (await this.dataset.catalogue.select(auditedColumns, [NOT_EXCLUDED])).map(auditedClip);
    return { fresh, clips: new Map(fresh.map((clip) => [clip.row.n, clip])) };
  }

  private async readEdited(before: Map<number, AuditedClip>) {
    const clips = new Map(before);
    const fresh = new Map<number, AuditedClip>();
    for (const { source, keys } of [...this.edited]) {
      for (const { hidden, ...row } of await this.dataset.catalogue.withKeys(auditedColumns, source, keys ?? [])) {
        const clip = hidden || row.excluded ? null : auditedClip(row);
        for (const each of [clips, fresh]) {
          if (clip) each.set(row.n, clip);
          else each.delete(row.n);
        }
      }
    }
    return { clips, fresh: [...fresh.values()] };
  }

  /** Says whether any of the clips has audio that the last run did not see. */
  private async analyse(
    clips: AuditedClip[],
    before: Known['clips'] | undefined,
    recipe: Recipe,
    job: Job,
  ): Promise<boolean> {
    const unknown = clips.filter((clip) => {
      if (clip.row.audio === null || clip.row.problemCode !== null) return false;
      const old = before?.get(clip.row.n);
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

const auditors = new WeakMap<Dataset, Auditor>();

export function auditorOf(dataset: Dataset): Auditor {
  if (!auditors.has(dataset)) auditors.set(dataset, new Auditor(dataset));
  return auditors.get(dataset)!;
}
