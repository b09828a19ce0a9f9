import { styled, withAccepted } from '../align/accept.ts';
import { checkerOf } from '../align/checker.ts';
import { keepTranscripts, spellNumbers } from '../align/edits.ts';
import { DOUBTFUL, type CheckOutcome, type ClipScore } from '../align/results.ts';
import { checkColumns, whyUncheckable } from '../align/suitability.ts';
import type { DeviceChoice } from '../devices/names.ts';
import { UserError } from '../errors.ts';
import type { Runtime } from '../jobs/runtime.ts';
import { downloadModel, offerModel } from '../models/download.ts';
import { modelKinds } from '../models/kinds.ts';
import { findModel } from '../models/model.ts';
import type { Dataset } from '../project/dataset.ts';
import { textChange, type EditResult } from '../project/editor.ts';
import { NOT_EXCLUDED, parseFilter } from '../project/filter.ts';
import { formatBytes, formatCount, formatNumber } from '../units.ts';
import { describeLeftOut, printable, printJson, printLines, printNote } from './output.ts';
import { withDataset, type DatasetOptions } from './with-dataset.ts';

interface CheckOptions extends DatasetOptions {
  model?: string;
  download?: boolean;
  anyLanguage?: boolean;
  device: DeviceChoice;
  limit?: number;
  accept?: string[];
  keep?: string[];
  reopen?: string[];
  spellNumbers?: boolean;
}

async function fetchIfAsked({ jobs }: Runtime, source: string, { download }: CheckOptions): Promise<void> {
  if (findModel(modelKinds.ctc, source)) return;
  const offer = await offerModel(modelKinds.ctc, source);
  const size = `${source} is ${formatBytes(offer.bytes)}, from ${offer.hubUrl}.`;
  if (!download) throw new UserError('refused', `${size} Add --download to fetch it, or give --model a folder.`);
  printNote(`${size} Downloading it to ${offer.folder}`);
  const cancel = () => jobs.cancelAll();
  process.once('SIGINT', cancel).once('SIGTERM', cancel);
  await downloadModel(jobs, modelKinds.ctc, offer);
}

function asJson(id: string, score: ClipScore) {
  const timed = ({ startSeconds, endSeconds, doubt }: ClipScore['differences' | 'words'][number]) => ({
    start: startSeconds,
    end: endSeconds,
    score: doubt,
  });
  const { text, heard, doubt } = score;
  const words = score.words.map((word) => ({ word: word.text, ...timed(word) }));
  const differences = score.differences.map((each) => ({
    text: text.slice(each.start, each.end),
    heard: styled(text, each),
    ...timed(each),
  }));
  return JSON.stringify({ id, score: doubt, words, text, heard, differences });
}

function asLines(id: string, { text, doubt, differences }: ClipScore): string[] {
  const lines = differences.map((each, index) => {
    const [written, heard] = [text.slice(each.start, each.end), styled(text, each)];
    const what = !written
      ? `missing "${heard}"`
      : heard
        ? `"${written}" heard as "${heard}"`
        : `"${written}" not heard`;
    return `        :${index + 1}  ${each.doubt.toFixed(2)}  at ${each.startSeconds.toFixed(2)} s  ${what}`;
  });
  return [`${doubt.toFixed(2)}  ${id}`, `      ${text}`, ...lines].map(printable);
}

function describe({ model, checked, doubtful, listened, leftOut, warning }: CheckOutcome): string {
  const device = model!.provider === 'cpu' ? 'the CPU' : model!.provider;
  return [
    `${formatCount(checked, 'transcript')} checked, ${formatNumber(doubtful)} doubtful. ${model!.name} listened to ${formatCount(listened, 'new clip')}, on ${device}.`,
    ...(leftOut.length > 0 ? ['Not checked:', ...describeLeftOut(leftOut)] : []),
    ...(warning ? [warning] : []),
  ].join('\n');
}

/** As one edit. Numbers count a clip's differences as they were listed before it. */
async function accept(dataset: Dataset, names: string[], json = false): Promise<void> {
  const checker = checkerOf(dataset);
  await checker.current();
  const result = await dataset.editor.commit(async () => {
    const wanted = new Map<string, string[]>();
    for (const name of names) {
      const isId = await dataset.catalogue.get(name).then(Boolean, () => false);
      const [, id = name, which = 'doubtful'] = (!isId && /^(.*):(\d+|all)$/s.exec(name)) || [];
      wanted.set(id, [...(wanted.get(id) ?? []), which]);
    }
    const changes = dataset.projects.map(() => [] as ReturnType<typeof textChange>[]);
    for (const [id, choices] of wanted) {
      const [clip, score] = [await dataset.catalogue.get(id), await checker.scoreOf(id)];
      const reason = whyUncheckable(clip);
      if (reason) throw new UserError('bad-clip', `"${id}" cannot be checked. ${reason.message}`);
      if (!score)
        throw new UserError(
          'bad-clip',
          `"${id}" has not been checked. Run check without --accept, which checks it or says why it cannot.`,
        );
      if (!score.heard)
        throw new UserError(
          'refused',
          `The model heard nothing in "${id}". Exclude the clip, or change its transcript with "earmark edit".`,
        );
      const numbers = choices.map(Number);
      const { differences, text } = score;
      if (numbers.some((number) => number === 0 || number > differences.length))
        throw new UserError('bad-request', `"${id}" has ${formatCount(differences.length, 'difference')}.`);
      const taken = differences.filter(
        ({ doubt }, index) =>
          numbers.includes(index + 1) || choices.includes('all') || (choices.includes('doubtful') && doubt >= DOUBTFUL),
      );
      if (taken.length === 0 && differences.length > 0)
        printNote(`No difference of "${id}" is doubtful. Add :N or :all to take others.`);
      const to = withAccepted(text, taken);
      if (to !== text) changes[clip.source]!.push(textChange(clip, to, clip.draftBy));
    }
    return { changes, title: wanted.size > 1 ? 'Accept what the model heard' : undefined };
  });
  await checker.current();
  if (json) return printJson(result);
  const lines = [printable((result.count > 0 ? 'Saved: ' : '') + result.description)];
  for (const id of result.ids) {
    const score = await checker.scoreOf(id);
    if (score) lines.push(...asLines(id, score));
  }
  await printLines(lines);
}

async function printEdit(result: EditResult, json = false): Promise<number> {
  await (json ? printJson(result) : printLines([printable((result.count > 0 ? 'Saved: ' : '') + result.description)]));
  return 0;
}

export function check(runtime: Runtime, paths: string[], options: CheckOptions): Promise<number> {
  return withDataset(runtime, paths, options, async (dataset) => {
    if (options.accept) return accept(dataset, options.accept, options.json).then(() => 0);
    const marked = options.keep ?? options.reopen;
    if (marked) return printEdit(await keepTranscripts(dataset, marked, !options.reopen), options.json);
    const checker = checkerOf(dataset);
    const source = options.model ?? (await checker.summary()).model?.name ?? modelKinds.ctc.hubName;
    await fetchIfAsked(runtime, source, options);
    const filter = parseFilter(options.where ?? '');
    const outcome = await checker.check({ filter, source, anyLanguage: options.anyLanguage, device: options.device });
    if (options.spellNumbers) {
      const result = await spellNumbers(dataset, filter);
      printNote(describe(outcome));
      if (result.left.length > 0) printNote('These keep their digits, since the model could not tell the reading:');
      for (const id of result.left) printNote(`  ${printable(id)}`);
      return printEdit(result, options.json);
    }

    const listsAll = options.json || options.limit !== undefined;
    const rows = (await dataset.catalogue.select(checkColumns, [...filter, NOT_EXCLUDED]))
      .filter(({ doubt }) => doubt !== null && (listsAll || doubt >= DOUBTFUL))
      .sort((a, b) => b.doubt! - a.doubt!)
      .slice(0, options.limit ?? (outcome.warning && !options.json ? 3 : undefined));
    for await (const chunk of checker.scores(rows))
      await printLines(chunk.flatMap(({ row, score }) => (options.json ? asJson : asLines)(row.id, score)));
    printNote(describe(outcome));
    return 0;
  });
}
