import { WorkerCrash } from './worker-process.ts';

export const CRASH_MESSAGE = 'Decoding this audio ended its worker process, twice.';

export interface InOrder<Item, Output> {
  /** The most items to a task. */
  chunkSize: number;
  workers: number;
  signal: AbortSignal;
  run(items: Item[]): Promise<Output>;
  /** How many of its items a task got through. One may stop early, to bound its memory; the rest are run again. */
  countOf(output: Output): number;
  /** Receives outputs that were finished but never yielded, because the run ended early. */
  discard?(output: Output): void;
}

interface Chunk<Item, Output> {
  items: Item[];
  crashedBefore: boolean;
  outcome?: Promise<{ output: Output } | { error: unknown }>;
}

/**
 * Runs chunks of `items` in parallel, a bounded number ahead, and yields them in order. After a crash the chunk's
 * items are tried one by one; one that crashes again is yielded alone with a null output.
 */
export async function* runInOrder<Item, Output>(
  items: Iterable<Item> & { readonly length: number },
  options: InOrder<Item, Output>,
): AsyncGenerator<{ items: Item[]; output: Output | null }> {
  const window = options.workers * 4;
  const chunks: Chunk<Item, Output>[] = [];
  // A short list is still spread over every worker.
  const fullSize = Math.max(1, Math.min(options.chunkSize, Math.ceil(items.length / window)));
  let size = fullSize;
  let taken = 0;
  const waiting = items[Symbol.iterator]();
  const putBack = (rest: Item[], each: number, crashedBefore: boolean) => {
    for (let end = rest.length; end > 0; end -= each)
      chunks.unshift({ items: rest.slice(Math.max(0, end - each), end), crashedBefore });
  };
  try {
    while (taken < items.length || chunks.length > 0) {
      options.signal.throwIfAborted();
      for (; chunks.length < window && taken < items.length; taken += size) {
        const next = Array.from({ length: Math.min(size, items.length - taken) }, () => waiting.next().value as Item);
        chunks.push({ items: next, crashedBefore: false });
      }
      for (const chunk of chunks.slice(0, window)) {
        chunk.outcome ??= options.run(chunk.items).then(
          (output) => ({ output }),
          (error: unknown) => ({ error }),
        );
      }
      const chunk = chunks.shift()!;
      const outcome = await chunk.outcome!;
      if ('output' in outcome) {
        const count = options.countOf(outcome.output);
        size = count < chunk.items.length ? count : Math.min(fullSize, size + 1);
        putBack(chunk.items.slice(count), count, false);
        yield { items: chunk.items.slice(0, count), output: outcome.output };
      } else if (!(outcome.error instanceof WorkerCrash)) throw outcome.error;
      else if (chunk.crashedBefore) yield { items: chunk.items, output: null };
      else putBack(chunk.items, 1, true);
    }
  } finally {
    for (const chunk of chunks) {
      const outcome = await chunk.outcome;
      if (outcome && 'output' in outcome) options.discard?.(outcome.output);
    }
  }
}
