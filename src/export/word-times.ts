import { checkerOf } from '../align/checker.ts';
import { shortNameOf } from '../draft/model.ts';
import type { Dataset } from '../project/dataset.ts';
import type { WordTimes } from './plan.ts';
import type { ExportRequest } from './settings.ts';

/**
 * Runs `plan` while edits wait, with the word times of the clips as they then are. Edits cannot be held for as long as
 * the model may listen, so after one the times are taken again, which the cache makes quick.
 */
export async function withWordTimes<T extends object>(
  dataset: Dataset,
  { wordTimes, filter, model }: ExportRequest,
  signal: AbortSignal,
  plan: (words?: WordTimes) => Promise<T>,
): Promise<T> {
  if (!wordTimes) return dataset.holdingEdits(() => plan());
  const checker = checkerOf(dataset);
  for (;;) {
    const { editRevision } = dataset;
    const byId = await checker.wordTimes(filter, model, signal);
    const words = { byId, model: shortNameOf((await checker.summary()).model!.name) };
    const planned = await dataset.holdingEdits(async () => dataset.editRevision === editRevision && plan(words));
    if (planned) return planned;
  }
}
