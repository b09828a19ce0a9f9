// A fix of transcripts, on a block of them. A large dataset's blocks are spread over the workers.
import { jsonBytes, parseList } from '../text/json-lists.ts';
import type { TextFix } from './schema.ts';
import { rewriterOf } from './text.ts';

export interface RewriteOrder {
  fix: TextFix;
  /** The same for every block of one fix, since they share a pattern's allowance of time. */
  runId: string;
  /** A JSON list of transcripts, in UTF-8. */
  texts: Uint8Array;
  /** Positions that are left as they are. */
  spared: number[];
}

interface Rewritten {
  /** The positions that change, or null if all do. */
  due: number[] | null;
  /** What those become, as a JSON list. */
  texts: Uint8Array;
  /** Positions among those that are left with nothing. */
  emptied: number[];
}

let latest: { runId: string; rewrite: ReturnType<typeof rewriterOf> } | undefined;

export function rewriteBlock({ fix, runId, texts, spared }: RewriteOrder): Rewritten {
  if (latest?.runId !== runId) latest = { runId, rewrite: rewriterOf(fix) };
  const befores = parseList<string>(texts);
  const afters = latest.rewrite(befores);
  for (const at of spared) afters[at] = befores[at]!;
  const due = [...befores.keys()].filter((at) => afters[at] !== befores[at]);
  const changed = due.map((at) => afters[at]!);
  return {
    due: due.length === befores.length ? null : due,
    texts: jsonBytes(changed),
    emptied: [...changed.keys()].filter((at) => !/\S/.test(changed[at]!)),
  };
}
