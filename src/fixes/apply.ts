// From a fix and a filter to one edit. The preview and the edit come from the same plan.
import type { Audit } from '../audit/audit.ts';
import { auditorOf } from '../audit/auditor.ts';
import { checkOf } from '../audit/checks.ts';
import { auditIfAsked } from '../audit/for-filter.ts';
import { UserError } from '../errors.ts';
import { WHOLE_DATASET, type Change, type Field } from '../project/changes.ts';
import type { Dataset } from '../project/dataset.ts';
import { textChange, type EditResult, type Proposal, type Taker } from '../project/editor.ts';
import { formatFilter, NOT_EXCLUDED, type Condition } from '../project/filter.ts';
import { foldSteps } from '../project/journal/fold.ts';
import type { Journal } from '../project/journal/journal.ts';
import { scanColumns } from '../project/rows/scan-columns.ts';
import { formatCount } from '../units.ts';
import { fixAudio, needsMeasures } from './audio.ts';
import { assignSplits, earlierSplitCosts } from './assign-splits.ts';
import { columnOutcomes, isColumnFix, type ColumnFix } from './column-fixes.ts';
import { columnsFor, type ClipToFix, type Outcome } from './outcome.ts';
import type { FixPreview } from './preview.ts';
import { isAudioFix, isTextFix, type AudioFix, type Fix, type FixOf } from './schema.ts';
import { describeFix } from './titles.ts';

const MOST_EXAMPLES = 200;
const EMPTIED = 'left with an empty transcript';

/** The fixes that are worked out a clip at a time. */
type RowFix = Exclude<Fix, ColumnFix | FixOf<'splits'>>;

export interface FixRequest {
  fix: Fix;
  filter: Condition[];
  /** In a replay: the edit that first made the fix, and when this dataset first had it. What was done by hand since then stays. */
  replays?: { id: string; firstMadeAt?: string };
}

export async function previewFix(dataset: Dataset, request: FixRequest): Promise<FixPreview> {
  await dataset.catchUp();
  await prepare(dataset, request);
  return (await planFix(dataset, request, null)).preview;
}

export async function applyFix(dataset: Dataset, request: FixRequest): Promise<EditResult & { preview: FixPreview }> {
  // The long work comes first, while other edits can still land.
  await prepare(dataset, request);
  let preview!: FixPreview;
  const result = await dataset.editor.commit(async (take) => {
    const plan = await planFix(dataset, request, take);
    preview = plan.preview;
    return plan.proposal;
  });
  return { ...result, preview };
}

/** Brings up to date whatever the fix depends on. Returns the audit if the fix itself needs it. */
async function prepare(dataset: Dataset, { fix, filter }: FixRequest): Promise<Audit | null> {
  if (fix.kind === 'accept' || fix.kind === 'reopen') {
    if (checkOf(fix.code).severity === 'error')
      throw new UserError(
        'refused',
        `"${fix.code}" is an error, which cannot be accepted. Fix the clips, or exclude them.`,
      );
  }
  await dataset.measure();
  await auditIfAsked(dataset, filter);
  const needsAudit = isAudioFix(fix)
    ? needsMeasures(fix)
    : ['keep-one', 'accept', 'reopen', 'splits'].includes(fix.kind);
  return needsAudit ? auditorOf(dataset).current() : null;
}

async function planFix(
  dataset: Dataset,
  request: FixRequest,
  take: Taker | null,
): Promise<{ proposal: Proposal; preview: FixPreview }> {
  const { fix, filter, replays } = request;
  const audit = await prepare(dataset, request);
  const scope = fix.kind === 'include' ? filter : [...filter, NOT_EXCLUDED];
  const handwork = dataset.projects.map(({ journal }) => handworkIn(journal, replays?.firstMadeAt));
  const preview: FixPreview = {
    title: '',
    matched: 0,
    changed: 0,
    seconds: 0,
    examples: [],
    isText: isTextFix(fix),
    notes: [],
    splits: null,
  };
  const remarks = new Map<string, { count: number; id: string }>();
  const remark = (words: string, id: string, count: number) =>
    remarks.set(words, { id, ...remarks.get(words), count: (remarks.get(words)?.count ?? 0) + count });

  const splits = fix.kind === 'splits' ? assignSplits(fix, (await audit!.within(scope)).clips, audit!) : null;
  if (isColumnFix(fix)) {
    const isSpared = (source: number, field: Field, clip: string) => handwork[source]!({ clip, field });
    const shown: number[] = [];
    for await (const outcome of columnOutcomes(dataset, fix, scope, replays ? isSpared : null)) {
      const { source, run, emptied } = outcome;
      preview.matched += outcome.matched;
      preview.changed += run.clips.length;
      preview.seconds += outcome.seconds;
      for (const [at, n] of run.numbers.slice(0, MOST_EXAMPLES - shown.length).entries()) {
        shown.push(n);
        preview.examples.push({ id: '', ...outcome.describe(at) });
      }
      if (emptied.length > 0)
        remark(
          EMPTIED,
          remarks.get(EMPTIED)?.id ?? (await idsOf(dataset, [run.numbers[emptied[0]!]!]))[0]!,
          emptied.length,
        );
      if (run.clips.length > 0) await take?.columns(source, run);
    }
    const ids = await idsOf(dataset, shown);
    preview.examples.forEach((example, at) => (example.id = ids[at]!));
  } else {
    const outcomesOf = splits
      ? (clips: ClipToFix[]) => clips.map(splits.outcomeOf)
      : outcomesFor(dataset, fix as RowFix, audit);
    for await (const clips of scanColumns(dataset.catalogue, columnsFor(fix), scope)) {
      const bySource = dataset.projects.map(() => ({ changes: [] as Change[], count: 0 }));
      preview.matched += clips.length;
      outcomesOf(clips).forEach((outcome, index) => {
        const { id, source, duration } = clips[index]!;
        const { changes, before = '', after = '' } = outcome ?? {};
        if (outcome?.remark) remark(outcome.remark, id, 1);
        if (!changes?.length || changes.some(handwork[source]!)) return;
        bySource[source]!.changes.push(...changes);
        bySource[source]!.count++;
        preview.seconds += duration ?? 0;
        if (preview.changed++ < MOST_EXAMPLES) preview.examples.push({ id, before, after });
      });
      for (const [source, { changes, count }] of bySource.entries()) await take?.changes(source, changes, count);
    }
  }
  const ofWhole =
    (fix.kind === 'accept' || fix.kind === 'reopen') && filter.length === 0 && setAccepted(null, fix, audit!);
  if (ofWhole) {
    await take?.changes(0, ofWhole.changes!);
    preview.examples.unshift({ id: 'the dataset', before: ofWhole.before!, after: ofWhole.after! });
    preview.changed ||= 1;
  }
  preview.splits = splits?.plan ?? null;
  preview.title = `${describeFix(fix)}: ${preview.changed === 1 ? preview.examples[0]!.id : formatCount(preview.changed, 'clip')}`;
  preview.notes = [...remarks].map(([remark, { count, id }]) =>
    count === 1 ? `${id} is ${remark}.` : `${formatCount(count, 'clip')}, such as ${id}, are ${remark}.`,
  );
  if (splits) preview.notes.push(...earlierSplitCosts(dataset));
  const audited = filter.some(({ field }) => field === 'finding') ? auditorOf(dataset).settings() : undefined;
  return {
    preview,
    proposal: { title: preview.title, fix, where: formatFilter(filter), replays: replays?.id, audited, changes: [] },
  };
}

async function idsOf({ catalogue }: Dataset, numbers: number[]): Promise<string[]> {
  if (numbers.length === 0) return [];
  const rows = await catalogue.database.all<{ n: number; id: string }>(
    `SELECT n, id FROM listed WHERE n IN (${numbers.join()})`,
  );
  const ids = new Map(rows.map(({ n, id }) => [n, id]));
  return numbers.map((n) => ids.get(n)!);
}

/** Tells the changes that would undo what has been done by hand since a time. */
function handworkIn(journal: Journal, since: string | undefined): (change: Pick<Change, 'clip' | 'field'>) => boolean {
  if (since === undefined) return () => false;
  const done = new Set<string>();
  for (const edit of journal.allEdits().filter(({ fix, undone, madeAt }) => !fix && !undone && madeAt >= since))
    for (const changes of journal.changesOf(edit, (field) => ['text', 'excluded', 'span'].includes(field)))
      for (const { clip, field } of changes) done.add(`${field} ${clip}`);
  return ({ clip, field }) => [clip, journal.heirs.get(clip)?.from ?? clip].some((key) => done.has(`${field} ${key}`));
}

function outcomesFor({ projects }: Dataset, fix: RowFix, audit: Audit | null): (clips: ClipToFix[]) => Outcome[] {
  if (!isAudioFix(fix)) return (clips) => outcomesOf(fix, clips, audit);
  return (clips) =>
    projects.flatMap(({ journal }, source) => {
      const own = clips.filter((clip) => clip.source === source);
      const keys = own.map(({ key }) => key);
      return foldSteps(journal.stepsOf(keys, 'audio')).map((edits, at) => fixAudio(fix, own[at]!, edits, audit));
    });
}

function outcomesOf(fix: Exclude<RowFix, AudioFix>, clips: ClipToFix[], audit: Audit | null): Outcome[] {
  switch (fix.kind) {
    case 'keep-one':
      return clips.map((clip) => {
        const copy = audit!
          .of(clip.n)
          .find(
            ({ observation }) => observation.code === 'duplicate-audio' || observation.code === 'audio-in-two-splits',
          );
        if (copy?.isAccepted) return { remark: 'kept, having been accepted' };
        if (!copy) return null;
        const { related, weight } = copy.observation;
        if (copy.observation.fix)
          return { remark: 'left for you to judge, being part of a clip that cannot stand in for it' };
        const remark = weight
          ? 'excluded in favour of a copy with another transcript or label, so check that the right one stays'
          : undefined;
        return {
          changes: [{ clip: clip.key, field: 'excluded', from: false, to: true }],
          before: `a copy of ${related![0]}`,
          after: 'excluded',
          remark,
        };
      });
    case 'accept-drafts':
      return clips.map((clip) =>
        clip.draftBy === null
          ? null
          : { changes: [textChange(clip, clip.text!)], before: clip.text!, after: 'accepted' },
      );
    case 'accept':
    case 'reopen':
      return clips.map((clip) => setAccepted(clip, fix, audit!));
  }
}

/** Without a clip, it is the finding about the dataset as a whole. */
function setAccepted(clip: ClipToFix | null, { kind, code }: FixOf<'accept' | 'reopen'>, audit: Audit): Outcome {
  const entries = clip ? audit.of(clip.n) : audit.ofWhole;
  const entry = entries.find(({ observation }) => observation.code === code);
  if (!entry || entry.isAccepted === (kind === 'accept')) return null;
  const to = kind === 'accept' ? audit.digestFor(entry.clip, code) : null;
  return {
    changes: [{ clip: clip?.key ?? WHOLE_DATASET, field: 'accepted', code, to }],
    before: entry.observation.message,
    after: to ? 'accepted' : 'open',
  };
}
