// Trimming, splitting and merging. The new clips point into the recording, so no audio is copied.
import { UserError } from '../errors.ts';
import { labelFields } from '../fixes/schema.ts';
import type { ClipRow } from './catalogue.ts';
import type { Change } from './changes.ts';
import type { Journal } from './journal/journal.ts';

/** Times are seconds into the recording. */
export interface Piece {
  startSeconds: number;
  endSeconds: number;
  text?: string | null;
  /** The model that wrote any of the text, where nobody has accepted it. */
  draftBy?: string | null;
}

type ClipSpan = Pick<ClipRow, 'key' | 'start' | 'spanSeconds'>;

/** To the nanosecond, which names every sample and keeps the noise of a subtraction out of the journal. */
const rounded = (seconds: number) => Number(seconds.toFixed(9));

function spanChange(clip: string, from: ClipSpan | null, { startSeconds, endSeconds }: Piece): Change {
  const to = { start: rounded(startSeconds), seconds: rounded(endSeconds - startSeconds) };
  if (!(to.start >= 0 && to.seconds > 0))
    throw new UserError('bad-request', `A clip cannot run from ${startSeconds} s to ${endSeconds} s.`);
  return { clip, field: 'span', from: from && { start: from.start, seconds: from.spanSeconds }, to };
}

/** Moves a clip's ends. It keeps its id and its transcript. */
export function trimChanges(clip: ClipSpan, piece: Piece): Change[] {
  return [spanChange(clip.key, clip, piece)];
}

/** What a piece takes after. */
type Parent = Pick<ClipRow, 'key' | 'excluded'>;

/**
 * Puts `pieces` in the place of `clips`, which lie in one recording. Each piece takes its parent's speaker, label,
 * split, channel and gain, and an id such as "talk.wav@12.480-15.030".
 */
export function recutChanges(journal: Journal, clips: Parent[], pieces: (Piece & { parent: Parent })[]): Change[] {
  const changes = clips.map(({ key }): Change => ({ clip: key, field: 'replaced', from: false, to: true }));
  const taken = new Set<string>();
  for (const { parent, ...piece } of pieces) {
    const edits = journal.editsOf(parent.key) ?? {};
    const of = edits.cutOf ?? parent.key;
    const name = `${of}@${piece.startSeconds.toFixed(3)}-${piece.endSeconds.toFixed(3)}`;
    let clip = name;
    for (let number = 2; taken.has(clip) || journal.editsOf(clip); number++) clip = `${name}-${number}`;
    taken.add(clip);
    changes.push({ clip, field: 'cut', of }, spanChange(clip, null, piece));
    const draftBy = piece.draftBy ?? undefined;
    if (piece.text) changes.push({ clip, field: 'text', from: null, to: piece.text, source: null, draftBy });
    if (parent.excluded) changes.push({ clip, field: 'excluded', from: false, to: true });
    for (const field of labelFields)
      if (edits[field] !== undefined) changes.push({ clip, field, from: null, to: edits[field] });
    if (edits.channel !== undefined) changes.push({ clip, field: 'channel', from: null, to: edits.channel });
    for (const field of ['gainDb', 'dcOffset'] as const)
      if (edits[field]) changes.push({ clip, field, from: 0, to: edits[field] });
  }
  return changes;
}
