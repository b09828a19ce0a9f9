import { spanOf, type ClipRow } from '../project/catalogue.ts';
import type { Vocabulary } from '../recipes/targets.ts';
import { ctcFramesNeeded } from '../text/ctc.ts';
import type { CopyTask } from './tasks.ts';

/** The part of a task that a dataset's clip decides. An excluded clip can still be tried out. */
export function clipTask(
  clip: ClipRow,
  vocabulary: Vocabulary,
  number: number,
): Pick<CopyTask, 'span' | 'copy' | 'demands'> {
  const targets = vocabulary.targetsOf({ ...clip, excluded: false });
  const task = { span: spanOf(clip), copy: { of: clip.id, number } };
  if ('code' in targets) return { ...task, demands: null };
  const { tokens, tokenCount, labelCount } = targets;
  return {
    ...task,
    demands: { tokenCount, labelCount, ctcFrames: vocabulary.tokenizer ? ctcFramesNeeded(tokens) : 0 },
  };
}
