// From a fix and a filter to one edit. The preview and the edit come from the same plan.
import type { Audit } from '../audit/audit.ts';
import { auditorOf } from '../audit/auditor.ts';
import { checkOf } from '../audit/checks.ts';
import { auditIfAsked } from '../audit/for-filter.ts';
import { UserError } from '../errors.ts';
import { WHOLE_DATASET, type Change } from '../project/changes.ts';
import type { Dataset } from '../project/dataset.ts';
import { textChange, type EditResult, type Proposal } from '../project/editor.ts';
import { formatFilter, NOT_EXCLUDED, type Condition } from '../project/filter.ts';
import { formatCount } from '../units.ts';
import { fixAudio, needsMeasures } from './audio.ts';
import { assignSplits, earlierSplitCosts } from './assign-splits.ts';
import { fixColumns, type ClipToFix, type Outcome } from './outcome.ts';
import type { FixPreview } from './preview.ts';
import { isAudioFix, isTextFix, type Fix, type FixOf } from './schema.ts';
import { rewriteTexts } from './text.ts';
import { describeFix } from './titles.ts';

const MOST_EXAMPLES = 200;

export interface FixRequest {
  fix: Fix;
  filter: Condition[];
  /** In a replay: the edit that first made the fix, and when this dataset first had it. What was done by hand since then stays. */
  replays?: { id: string; firstMadeAt?: string };
}

export async function previewFix(dataset: Dataset, request: FixRequest): Promise<FixPreview> {
  await dataset.catchUp();
  await prepare(dataset, request);
  return (await planFix(dataset, request)).preview;
}

export async function applyFix(dataset: Dataset, request: FixRequest): Promise<EditResult & { preview: FixPreview }> {
  // The long work comes first, while other edits can still land.
  await prepare(dataset, request);
  let preview!: FixPreview;
  const result = await dataset.editor.commit(async () => {
    const plan = await planFix(dataset, request);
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

async function planFix(dataset: Dataset, request: FixRequest): Promise<{ proposal: Proposal; preview: FixPreview }> {
  const { fix, filter, replays } = request;
  const audit = await prepare(dataset, request);
  const scope = fix.kind === 'include' ? filter : [...filter, NOT_EXCLUDED];
  const changes = dataset.projects.map((): Change[] => []);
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

  const splits = fix.kind === 'splits' ? assignSplits(fix, (await audit!.within(scope)).clips, audit!) : null;
  for await (const clips of dataset.catalogue.scan(fixColumns, scope)) {
    const outcomes = splits
      ? clips.map(splits.outcomeOf)
      : outcomesOf(dataset, fix as Exclude<Fix, FixOf<'splits'>>, clips, audit);
    preview.matched += clips.length;
    outcomes.forEach((outcome, index) => {
      const { id, source, duration } = clips[index]!;
      const { remark, before = '', after = '' } = outcome ?? {};
      if (remark) remarks.set(remark, { id, ...remarks.get(remark), count: (remarks.get(remark)?.count ?? 0) + 1 });
      if (!outcome?.changes?.length || undoesHandwork(dataset, source, outcome.changes, replays?.firstMadeAt)) return;
      changes[source]!.push(...outcome.changes);
      preview.seconds += duration ?? 0;
      if (preview.changed++ < MOST_EXAMPLES) preview.examples.push({ id, before, after });
    });
  }
  const ofWhole =
    (fix.kind === 'accept' || fix.kind === 'reopen') && filter.length === 0 && setAccepted(null, fix, audit!);
  if (ofWhole) {
    changes[0]!.push(...ofWhole.changes!);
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
    proposal: { title: preview.title, fix, where: formatFilter(filter), replays: replays?.id, audited, changes },
  };
}

function undoesHandwork({ projects }: Dataset, source: number, changes: Change[], since: string | undefined): boolean {
  if (since === undefined) return false;
  return changes.some(
    ({ clip, field }) =>
      ['text', 'excluded', 'span'].includes(field) &&
      projects[source]!.journal.stepsOf(clip).some(
        ({ edit, change }) => change.field === field && !edit.fix && !edit.undone && edit.madeAt >= since,
      ),
  );
}

function outcomesOf(
  dataset: Dataset,
  fix: Exclude<Fix, FixOf<'splits'>>,
  clips: ClipToFix[],
  audit: Audit | null,
): Outcome[] {
  if (isTextFix(fix)) {
    return rewriteTexts(
      fix,
      clips.map(({ text }) => text ?? ''),
    ).map((after, index) => {
      const clip = clips[index]!;
      if (clip.text === null || after === clip.text) return null;
      const remark = after.trim() === '' ? 'left with an empty transcript' : undefined;
      // A draft in the journal keeps its own mark. One that the source marks needs it carried over.
      const draftBy = (clip.text === clip.sourceText && clip.draftBy) || undefined;
      return {
        changes: [{ ...textChange(clip, after), ...(draftBy && { draftBy }) }],
        before: clip.text,
        after,
        remark,
      };
    });
  }
  if (isAudioFix(fix))
    return clips.map((clip) =>
      fixAudio(fix, clip, dataset.projects[clip.source]!.journal.editsOf(clip.key) ?? {}, audit),
    );
  switch (fix.kind) {
    case 'set': {
      const [{ field }, to] = [fix, fix.value?.trim() || null];
      return clips.map(({ key, [field]: from }) =>
        from === to ? null : { changes: [{ clip: key, field, from, to }], before: from ?? 'none', after: to ?? 'none' },
      );
    }
    case 'exclude':
    case 'include':
      return clips.map((clip) => setExcluded(clip, fix.kind === 'exclude'));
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
        return { ...setExcluded(clip, true), before: `a copy of ${related![0]}`, remark };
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

function setExcluded({ key, excluded: from }: ClipToFix, to: boolean): Outcome {
  const name = (excluded: boolean) => (excluded ? 'excluded' : 'included');
  return from === to
    ? null
    : { changes: [{ clip: key, field: 'excluded', from, to }], before: name(from), after: name(to) };
}

/** Without a clip, it is the finding about the dataset as a whole. */
function setAccepted(clip: ClipToFix | null, { kind, code }: FixOf<'accept' | 'reopen'>, audit: Audit): Outcome {
  const entries = clip ? audit.of(clip.n) : audit.entries.filter((each) => each.clip === null);
  const entry = entries.find(({ observation }) => observation.code === code);
  if (!entry || entry.isAccepted === (kind === 'accept')) return null;
  const to = kind === 'accept' ? audit.digestFor(entry.clip, code) : null;
  return {
    changes: [{ clip: clip?.key ?? WHOLE_DATASET, field: 'accepted', code, to }],
    before: entry.observation.message,
    after: to ? 'accepted' : 'open',
  };
}
