import { inSourceOrder, type AuditedClip } from './audited-clip.ts';
import { checkOf } from './checks.ts';
import { severities, type Observation, type Severity } from './finding.ts';
import type { AuditSummary, FindingGroup } from './summary.ts';
import { groupFix } from './text/group-fix.ts';

/** A finding as it is kept. Without a clip, `place` says where in the source it is, if anywhere. */
export interface Entry {
  clip: AuditedClip | null;
  observation: Observation;
  severity: Severity;
  isAccepted: boolean;
  place?: { file: string; line: number | null };
}

type GroupName = Pick<FindingGroup, 'code' | 'severity'>;

const rankOf = (severity: Severity) => severities.indexOf(severity);
/** Whole numbers can be added and taken away again without error. */
export const microsecondsOf = (clip: AuditedClip | null | undefined) => Math.round((clip?.row.duration ?? 0) * 1e6);

const worstFirst = (a: Entry, b: Entry) =>
  (b.observation.weight ?? 0) - (a.observation.weight ?? 0) ||
  (a.clip && b.clip ? inSourceOrder(a.clip, b.clip) : Number(!b.clip) - Number(!a.clip));

/** The open findings of one code and severity, or the accepted ones. They are put in order only when asked for. */
class EntryList {
  count = 0;
  withClips = 0;
  microseconds = 0;
  fix: { value: FindingGroup['fix'] } | undefined;
  private entries: Entry[] = [];
  private readonly gone = new Set<Entry>();
  private isSorted = true;

  take(entry: Entry, step: 1 | -1): void {
    if (step > 0) this.entries.push(entry);
    else this.gone.add(entry);
    this.count += step;
    this.withClips += entry.clip ? step : 0;
    this.microseconds += step * microsecondsOf(entry.clip);
    this.isSorted = false;
    this.fix = undefined;
    if (this.gone.size > this.count) this.sweep();
  }

  sorted(): Entry[] {
    if (!this.isSorted) this.sweep().sort(worstFirst);
    this.isSorted = true;
    return this.entries;
  }

  private sweep(): Entry[] {
    this.entries = this.entries.filter((entry) => !this.gone.has(entry));
    this.gone.clear();
    return this.entries;
  }
}

/** Findings, grouped and counted. They come and go a clip at a time. */
export class Tally {
  private readonly totals = {
    error: { findings: 0, clips: 0, microseconds: 0 },
    warning: { findings: 0, clips: 0, microseconds: 0 },
    info: { findings: 0, clips: 0, microseconds: 0 },
  };
  private readonly groups = {
    error: new Map<string, Record<'open' | 'accepted', EntryList>>(),
    warning: new Map<string, Record<'open' | 'accepted', EntryList>>(),
    info: new Map<string, Record<'open' | 'accepted', EntryList>>(),
  };

  get open(): { errors: number; warnings: number } {
    return { errors: this.totals.error.findings, warnings: this.totals.warning.findings };
  }

  /** Adds, or takes away, all the findings of one clip, or all those of no clip. */
  take(entries: Entry[], step: 1 | -1): void {
    let worst: Severity | undefined;
    for (const entry of entries) {
      const { severity, isAccepted, observation } = entry;
      const groups = this.groups[severity];
      if (!groups.has(observation.code))
        groups.set(observation.code, { open: new EntryList(), accepted: new EntryList() });
      groups.get(observation.code)![isAccepted ? 'accepted' : 'open'].take(entry, step);
      if (isAccepted) continue;
      this.totals[severity].findings += step;
      if (!worst || rankOf(severity) < rankOf(worst)) worst = severity;
    }
    if (!worst || !entries[0]!.clip) return;
    this.totals[worst].clips += step;
    this.totals[worst].microseconds += step * microsecondsOf(entries[0]!.clip);
  }

  /** One group's entries, the worst first. */
  entriesOf({ code, severity }: GroupName, isAccepted = false): Entry[] {
    return this.groups[severity].get(code)?.[isAccepted ? 'accepted' : 'open'].sorted() ?? [];
  }

  summary(): Pick<AuditSummary, 'totals' | 'accepted' | 'groups'> {
    const groups = severities.flatMap((severity) =>
      [...this.groups[severity]].flatMap(([code, { open, accepted }]): FindingGroup | [] => {
        if (open.count + accepted.count === 0) return [];
        const group = {
          ...checkOf(code),
          code,
          severity,
          open: open.count,
          seconds: open.microseconds / 1e6,
          accepted: accepted.count,
          hasClips: open.withClips + accepted.withClips > 0,
        };
        if (group.family !== 'Text') return group;
        const observations = () => open.sorted().map(({ observation }) => observation);
        return { ...group, fix: (open.fix ??= { value: groupFix(observations(), group.fix) }).value };
      }),
    );
    const totalOf = (severity: Severity) => {
      const { microseconds, ...counts } = this.totals[severity];
      return { ...counts, seconds: microseconds / 1e6 };
    };
    return {
      totals: { error: totalOf('error'), warning: totalOf('warning'), info: totalOf('info') },
      accepted: groups.reduce((sum, { accepted }) => sum + accepted, 0),
      groups: groups.sort(
        (a, b) =>
          rankOf(a.severity) - rankOf(b.severity) ||
          b.open + b.accepted - a.open - a.accepted ||
          (a.code < b.code ? -1 : 1),
      ),
    };
  }
}
