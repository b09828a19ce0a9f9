import { WHOLE_DATASET } from '../project/changes.ts';
import type { Dataset } from '../project/dataset.ts';
import type { Condition } from '../project/filter.ts';
import { acceptedDigest, digest, digestOf, type AuditedClip } from './audited-clip.ts';
import { checkOf, severityOf, thresholds } from './checks.ts';
import type { Norms } from './clip-checks.ts';
import type { CopyGroup } from './copies.ts';
import { observationOf } from './errors.ts';
import { severities, type Finding, type Observation, type Severity } from './finding.ts';
import type { SetFindings } from './set-checks.ts';
import type { AuditSummary, FindingGroup } from './summary.ts';
import { groupFix } from './text/group-fix.ts';

export type ShownFinding = Finding & { text: string | null; seconds: number | null };

/** A finding as it is kept. Without a clip, `place` says where in the source it is, if anywhere. */
export interface Entry {
  clip: AuditedClip | null;
  observation: Observation;
  severity: Severity;
  isAccepted: boolean;
  place?: { file: string; line: number | null };
}

interface Parts {
  clips: Map<number, AuditedClip>;
  copies: CopyGroup[];
  across: SetFindings;
  norms: Norms;
  thresholdsSet: string[];
}

const ROWS_AT_ONCE = 50_000;
const findingColumns = { n: 'INTEGER', code: 'VARCHAR', severity: 'VARCHAR', isAccepted: 'BOOLEAN' };

/** The findings of a dataset at one moment. */
export class Audit {
  /** Those of no clip first, then in the clips' order. */
  readonly entries: Entry[] = [];
  readonly open = { errors: 0, warnings: 0 };
  private readonly byClip = new Map<number, Entry[]>();

  constructor(
    private readonly dataset: Dataset,
    readonly parts: Parts,
  ) {
    const add = (clip: AuditedClip | null, observation: Observation, place?: Entry['place']) => {
      const severity = severityOf(observation);
      const { code } = observation;
      const accepted = severity === 'error' ? undefined : clip ? acceptedDigest(clip, code) : acceptedOfWhole[code];
      const isAccepted = accepted !== undefined && accepted === this.digestFor(clip, code);
      const entry = { clip, observation, severity, isAccepted, place };
      this.entries.push(entry);
      if (!isAccepted && severity !== 'info') this.open[`${severity}s`]++;
      return entry;
    };
    const acceptedOfWhole = dataset.projects[0].journal.editsOf(WHOLE_DATASET)?.accepted ?? {};
    for (const { file, line, message, hasClip } of dataset.badRows) {
      const fault = { code: 'source-fault', message, observed: 'a fault', expected: 'none' };
      add(null, hasClip ? fault : observationOf({ code: 'bad-row', message }), { file, line });
    }
    for (const observation of parts.across.whole) add(null, observation);
    const flagged = [...parts.clips.values()].filter((clip) => clip.own.length > 0 || parts.across.byClip.has(clip));
    for (const clip of flagged.sort((a, b) => a.row.place - b.row.place || a.row.start - b.row.start)) {
      const observations = [...clip.own, ...(parts.across.byClip.get(clip) ?? [])];
      this.byClip.set(
        clip.row.n,
        observations.map((observation) => add(clip, observation)),
      );
    }
  }

  /** What accepting a finding records. For one of no clip, it is of what the finding itself observed. */
  digestFor(clip: AuditedClip | null, code: string): string {
    if (clip) return digestOf(clip, checkOf(code).family);
    const own = this.parts.across.whole.find((observation) => observation.code === code);
    return digest(own?.observed ?? this.dataset.badRows.length);
  }

  /** Puts the findings in the catalogue, where the filter `finding=` looks for them. Only what differs from `earlier` is written. */
  async publish(earlier: Audit | null): Promise<void> {
    const { catalogue } = this.dataset;
    const isSame = (a: Entry, b: Entry | undefined) =>
      a.observation.code === b?.observation.code && a.severity === b.severity && a.isAccepted === b.isAccepted;
    const changed = [...(earlier?.byClip.keys() ?? [])].filter((n) => !this.byClip.has(n));
    for (const [n, entries] of this.byClip) {
      const old = earlier?.of(n) ?? [];
      if (old.length !== entries.length || !entries.every((entry, at) => isSame(entry, old[at]))) changed.push(n);
    }
    for (let start = 0; start < changed.length; start += ROWS_AT_ONCE) {
      const run = changed.slice(start, start + ROWS_AT_ONCE);
      const rows = run.flatMap((n) =>
        this.of(n).map(({ observation: { code }, severity, isAccepted }) => ({ n, code, severity, isAccepted })),
      );
      const { database } = catalogue;
      if (earlier)
        await database.withRows(
          'DELETE FROM findings WHERE n IN (SELECT n FROM incoming)',
          { n: 'INTEGER' },
          run.map((n) => ({ n })),
        );
      if (rows.length > 0) await database.withRows('INSERT INTO findings FROM incoming', findingColumns, rows);
    }
    catalogue.revision++;
  }

  of(n: number): Entry[] {
    return this.byClip.get(n) ?? [];
  }

  /** What belongs to no clip shows only when there is no filter. */
  async within(filter: Condition[]): Promise<{ entries: Entry[]; clips: AuditedClip[] }> {
    if (filter.length === 0) return { entries: this.entries, clips: [...this.parts.clips.values()] };
    const chosen = (await this.dataset.catalogue.select([], filter)).map(({ n }) => n);
    return { entries: chosen.flatMap((n) => this.of(n)), clips: chosen.flatMap((n) => this.parts.clips.get(n) ?? []) };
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
    const { entries, clips } = await this.within(filter);
    const { norms, thresholdsSet } = this.parts;
    const tally = () => ({ findings: 0, clips: 0, seconds: 0 });
    const totals = { error: tally(), warning: tally(), info: tally() };
    const groups = new Map<string, FindingGroup>();
    const worst = new Map<AuditedClip, Severity>();
    for (const { clip, observation, severity, isAccepted } of entries) {
      const { code } = observation;
      const group = groups.get(severity + code) ?? {
        ...checkOf(code),
        code,
        severity,
        open: 0,
        seconds: 0,
        accepted: 0,
        hasClips: false,
      };
      groups.set(severity + code, group);
      group.hasClips ||= clip !== null;
      group[isAccepted ? 'accepted' : 'open']++;
      if (isAccepted) continue;
      group.seconds += clip?.row.duration ?? 0;
      totals[severity].findings++;
      if (clip && rankOf(severity) <= rankOf(worst.get(clip) ?? 'info')) worst.set(clip, severity);
    }
    for (const group of groups.values()) {
      if (group.family !== 'Text') continue;
      group.fix = groupFix(
        entriesOfGroup(entries, group).map(({ observation }) => observation),
        group.fix,
      );
    }
    for (const [{ row }, severity] of worst) {
      totals[severity].clips++;
      totals[severity].seconds += row.duration ?? 0;
    }
    return {
      clips: clips.length,
      seconds: clips.reduce((sum, { row }) => sum + (row.duration ?? 0), 0),
      totals,
      accepted: entries.filter(({ isAccepted }) => isAccepted).length,
      groups: [...groups.values()].sort(
        (a, b) =>
          rankOf(a.severity) - rankOf(b.severity) ||
          b.open + b.accepted - a.open - a.accepted ||
          (a.code < b.code ? -1 : 1),
      ),
      thresholds: [...thresholds].map(([name, threshold]) => ({
        ...threshold,
        name,
        value: norms.thresholds[name]!,
        isSet: thresholdsSet.includes(name),
      })),
      distributions: [...norms.signal.distributions, ...norms.text.distributions],
    };
  }
}

const rankOf = (severity: Severity) => severities.indexOf(severity);

/** One group's entries, the worst first. */
export function entriesOfGroup(
  entries: Entry[],
  { code, severity }: Pick<FindingGroup, 'code' | 'severity'>,
  isAccepted = false,
): Entry[] {
  return entries
    .filter(
      (entry) => entry.observation.code === code && entry.severity === severity && entry.isAccepted === isAccepted,
    )
    .sort((a, b) => (b.observation.weight ?? 0) - (a.observation.weight ?? 0));
}
