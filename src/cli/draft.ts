import { describeLanguages, groupUndrafted } from '../draft/report.ts';
import { DRAFT_JOB, draftClips } from '../draft/run.ts';
import type { Runtime } from '../jobs/runtime.ts';
import { parseFilter } from '../project/filter.ts';
import { formatCount } from '../units.ts';
import { printable, printLines, printNote } from './output.ts';
import { withDataset, type DatasetOptions } from './with-dataset.ts';

interface DraftOptions extends DatasetOptions {
  model?: string;
  language?: string;
  redraft?: boolean;
}

export function draft(runtime: Runtime, paths: string[], options: DraftOptions): Promise<number> {
  const { model = null, language = null, redraft = false, json } = options;
  const request = { filter: parseFilter(options.where ?? ''), model, language, redraft };
  return withDataset(runtime, paths, { ...options, savesWhenCancelled: true }, async (dataset) => {
    const report = await dataset.run(...DRAFT_JOB, (job) =>
      draftClips(dataset, request, job, {
        firstSaveSeconds: 60,
        onSaved: (drafts) =>
          printLines(
            drafts.map((each) => (json ? JSON.stringify(each) : `${printable(each.id)}\t${printable(each.text)}`)),
          ),
      }),
    );
    const { drafted, remaining, undrafted } = report;
    for (const { title, count, clips } of groupUndrafted(undrafted, Infinity)) {
      printNote(`${formatCount(count, 'clip')} got no draft. ${title}:`);
      for (const { id, message } of clips) printNote(printable(`  ${id}${message ? `: ${message}` : ''}`));
    }
    const languages = describeLanguages(report.languages);
    if (languages) printNote(`Languages: ${languages}. If that is wrong, run it again with --language and --redraft.`);
    if (drafted > 0) {
      printNote(`Drafted ${formatCount(drafted, 'clip')} with ${report.model}.`);
      printNote(
        'Drafts are marked as model-labelled until you edit them, or accept them with "earmark fix --accept-drafts".',
      );
    } else if (remaining + undrafted.length === 0) printNote('No clip lacks a transcript.');
    if (remaining > 0) printNote(`Cancelled with ${formatCount(remaining, 'clip')} to go. Run it again to continue.`);
    return remaining > 0 ? 2 : undrafted.some(({ code }) => code === 'broken') ? 1 : 0;
  });
}
