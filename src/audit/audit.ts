import { WHOLE_DATASET } from '../project/changes.ts';
import type { Dataset } from '../project/dataset.ts';
import type { Condition } from '../project/filter.ts';
import { acceptedDigest, digest, digestOf, inSourceOrder, type AuditedClip } from './audited-clip.ts';
import { checkOf, severityOf, thresholds } from './checks.ts';
import type { Norms } from './clip-checks.ts';
import type { CopyGroup, Twins } from './copies.ts';
import { observationOf } from './errors.ts';
import type { Finding, Observation } from './finding.ts';
import { checkDatasetAgainstRecipe } from './recipe-checks.ts';
import { SetFindings } from './set-findings.ts';
import type { AuditSummary } from './summary.ts';
import { microsecondsOf, Tally, type Entry } from './tally.ts';

export type ShownFinding = Finding & { text: string | null; seconds: number | null };

/** What the auditor has worked out about the clips that have changed. */
export interface Update {
  /** Null for a clip that has left the set. */
  clips: Map<number, AuditedClip | null>;
  copies: Map<Twins, CopyGroup[]>;
  norms: Norms;
}

const ROWS_AT_ONCE = 50_000;
const findingColumns = { n: 'INTEGER', code: 'VARCHAR', severity: 'VARCHAR', isAccepted: 'BOOLEAN' };

/** The findings of a dataset. An update takes one turn of the event loop, so they are always those of one moment. */
export class Audit {
  /** Those that are not excluded, by `n`. */
  readonly clips = new Map<number, AuditedClip>();
  /** The findings of no clip. */
  ofWhole: Entry[] = [];
  private readonly across: SetFindings;
  private readonly byClip = new Map<number, Entry[]>();
  private readonly tally = new Tally();
  private microseconds = 0;
  /** The clips whose rows in the catalogue's `findings` are out of date. Null while that holds another audit's. */
  private unpublished: Set<number> | null = null;

  /** `refusal` says why duplicates were not sought. */
  constructor(
    private readonly dataset: Dataset,
    public norms: Norms,
    private readonly thresholdsSet: string[],
    private readonly refusal: string | null,
  ) {
    this.across = new SetFindings(this.clips, norms.recipe.recipe, norms.thresholds.classRatio);
  }

  get open(): Tally['open'] {
    return this.tally.open;
  }

  get copies(): CopyGroup[] {
    return this.across.copies;
  }

  /** Those of no clip first, then in the clips' order. */
  get entries(): Entry[] {
    const lists = [...this.byClip.values()].sort((a, b) => inSourceOrder(a[0]!.clip!, b[0]!.clip!));
    return this.ofWhole.concat(lists.flat());
  }

  update({ clips, copies, norms }: Update): void {
    this.norms = norms;
    const formerly = new Map<number, AuditedClip | undefined>();
    for (const [n, clip] of clips) {
      formerly.set(n, this.clips.get(n));
      this.microseconds += microsecondsOf(clip) - microsecondsOf(formerly.get(n));
      if (clip) this.clips.set(n, clip);
      else this.clips.delete(n);
    }
    for (const n of this.across.update(formerly, copies)) this.updateClip(n);
    this.updateWhole();
  }

  /** What accepting a finding records. For one of no clip, it is of what the finding itself observed. */
  digestFor(clip: AuditedClip | null, code: string): string {
    if (clip) return digestOf(clip, checkOf(code).family);
    const own = this.wholeObservations().find((observation) => observation.code === code);
    return digest(own?.observed ?? this.dataset.badRows.length);
  }

  /** Puts the findings in the catalogue, where the filter `finding=` looks for them. Only what has changed is written. */
  async publish(): Promise<void> {
    const { catalogue } = this.dataset;
    const { database } = catalogue;
    const isFirst = !this.unpublished;
    const changed = [...(this.unpublished ?? this.byClip.keys())];
    if (isFirst) await database.all('TRUNCATE findings');
    for (let start = 0; start < changed.length; start += ROWS_AT_ONCE) {
      const run = changed.slice(start, start + ROWS_AT_ONCE);
      const rows = run.flatMap((n) =>
        this.of(n).map(({ observation: { code }, severity, isAccepted }) => ({ n, code, severity, isAccepted })),
      );
      if (!isFirst)
        await database.withRows(
          'DELETE FROM findings WHERE n IN (SELECT n FROM incoming)',
          { n: 'INTEGER' },
          run.map((n) => ({ n })),
        );
      if (rows.length > 0) await database.withRows('INSERT INTO findings FROM incoming', findingColumns, rows);
    }
    this.unpublished = new Set();
    catalogue.revision++;
  }

  of(n: number): Entry[] {
    return this.byClip.get(n) ?? [];
  }

  /** What belongs to no clip shows only when there is no filter. */
  async within(filter: Condition[]): Promise<{ entries: Entry[]; clips: AuditedClip[] }> {
    if (filter.length === 0) return { entries: this.entries, clips: [...this.clips.values()].sort(inSourceOrder) };
    const clips = await this.chosenBy(filter);
    return { entries: clips.flatMap(({ row }) => this.of(row.n)), clips };
  }

  /** The same findings, by group. */
  async groupedWithin(filter: Condition[]): Promise<{ tally: Tally; clips: number; seconds: number }> {
    if (filter.length === 0) return { tally: this.tally, clips: this.clips.size, seconds: this.microseconds / 1e6 };
    const clips = await this.chosenBy(filter);
    const tally = new Tally();
    for (const { row } of clips) tally.take(this.of(row.n), 1);
    return { tally, clips: clips.length, seconds: clips.reduce((sum, clip) => sum + microsecondsOf(clip), 0) / 1e6 };
  }

  present({ clip, observation, severity, isAccepted, place }: Entry): ShownFinding {
    const { code, message, observed, expected, span, range, diff, related, fix } = observation;
    const row = clip?.row;
    return {
      id: row?.id ?? null,
      code,
      severity,
      message,
      observed,
      expected,
      span,
      range,
      diff,
      related,
      fix,
      isAccepted,
      file: place?.file ?? this.dataset.fileOf(row ?? { source: 0, file: null }),
      line: place?.line ?? row?.line ?? null,
      text: row?.text ?? null,
      seconds: row?.duration ?? null,
    };
  }

  async summary(filter: Condition[]): Promise<AuditSummary> {
    const { tally, clips, seconds } = await this.groupedWithin(filter);
    const { norms, thresholdsSet } = this;
    return {
      clips,
      seconds,
      ...tally.summary(),
      thresholds: [...thresholds].map(([name, threshold]) => ({
        ...threshold,
        name,
        value: norms.thresholds[name]!,
        isSet: thresholdsSet.includes(name),
      })),
      distributions: [...norms.signal.distributions, ...norms.text.distributions],
    };
  }

  private async chosenBy(filter: Condition[]): Promise<AuditedClip[]> {
    return (await this.dataset.catalogue.select([], filter)).flatMap(({ n }) => this.clips.get(n) ?? []);
  }

  private entryOf(clip: AuditedClip | null, observation: Observation, accepted: string | undefined): Entry {
    const severity = severityOf(observation);
    const isAccepted =
      severity !== 'error' && accepted !== undefined && accepted === this.digestFor(clip, observation.code);
    return { clip, observation, severity, isAccepted };
  }

  private updateClip(n: number): void {
    const [clip, old] = [this.clips.get(n), this.of(n)];
    const entries = (clip ? [...clip.own, ...this.across.of(n)] : []).map((observation) =>
      this.entryOf(clip!, observation, acceptedDigest(clip!, observation.code)),
    );
    this.tally.take(old, -1);
    this.tally.take(entries, 1);
    if (entries.length > 0) this.byClip.set(n, entries);
    else this.byClip.delete(n);
    const isSame = (a: Entry, b: Entry) =>
      a.observation.code === b.observation.code && a.severity === b.severity && a.isAccepted === b.isAccepted;
    if (old.length !== entries.length || !entries.every((entry, at) => isSame(entry, old[at]!)))
      this.unpublished?.add(n);
  }

  private wholeObservations(): Observation[] {
    const { refusal: message, norms } = this;
    const refused = message
      ? [{ code: 'duplicates-not-sought', message, observed: 'too much audio', expected: 'less' }]
      : [];
    return [...this.across.whole, ...refused, ...checkDatasetAgainstRecipe(norms.recipe, norms.files)];
  }

  private updateWhole(): void {
    const { projects, badRows } = this.dataset;
    const accepted = projects[0].journal.editsOf(WHOLE_DATASET, 'accepted')?.accepted ?? {};
    const entryOf = (observation: Observation) => this.entryOf(null, observation, accepted[observation.code]);
    this.tally.take(this.ofWhole, -1);
    this.ofWhole = badRows
      .map(({ file, line, message, hasClip }): Entry => {
        const fault = { code: 'source-fault', message, observed: 'a fault', expected: 'none' };
        return { ...entryOf(hasClip ? fault : observationOf({ code: 'bad-row', message })), place: { file, line } };
      })
      .concat(this.wholeObservations().map(entryOf));
    this.tally.take(this.ofWhole, 1);
  }
}
