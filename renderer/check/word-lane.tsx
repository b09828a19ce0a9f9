import { DOUBTFUL, type ClipScore } from '../../src/align/results.ts';
import { Lane } from '../clips/timeline/lane.tsx';
import { useTimeline } from '../clips/timeline/store.ts';
import { shareAt } from '../clips/timeline/time-range.ts';
import { useEngine } from '../engine/use-engine.ts';
import { keepFocus } from '../ui/controls.tsx';
import { playWords } from './actions.ts';

/** The words, and between them the speech that the transcript lacks. */
function marksOf({ words, differences }: ClipScore) {
  const missing = differences.filter(({ start, end }) => start === end);
  return [
    ...words.map((word) => ({ ...word, isMissing: false })),
    ...missing.map((each) => ({ ...each, text: each.heard, isMissing: true })),
  ].sort((a, b) => a.startSeconds - b.startSeconds);
}

/** Words take two rows in turn, so each has room for its label until the next but one begins. A label that needs more shows on zooming in. */
export function WordLane({ id }: { id: string }) {
  const { data, stale } = useEngine('clipScore', { id });
  const range = useTimeline((timeline) => timeline.range);
  const isMeasured = useTimeline((timeline) => timeline.id === id);
  if (!data) return null;
  const marks = stale || !isMeasured ? [] : marksOf(data);
  return (
    <Lane kind="words" ticks={[{ label: 'Words', at: 0.5 }]}>
      <div className="words" role="group" aria-label="Words">
        {marks.map((mark, index) => {
          const { text, startSeconds, endSeconds, doubt, isMissing } = mark;
          const until = marks[index + 2]?.startSeconds ?? range.end;
          if (endSeconds < range.start || startSeconds > range.end) return null;
          const left = Math.max(0, shareAt(startSeconds, range));
          const percentTo = (time: number) => `${(Math.min(1, shareAt(time, range)) - left) * 100}cqw`;
          return (
            <button
              key={index}
              tabIndex={-1}
              title={`${isMissing ? `Missing: ${text}` : text} · doubt ${doubt.toFixed(2)}`}
              data-row={index % 2}
              data-doubtful={doubt >= DOUBTFUL}
              data-missing={isMissing}
              style={{
                left: `${left * 100}%`,
                maxWidth: percentTo(until),
                ['--spoken' as string]: percentTo(endSeconds),
              }}
              onMouseDown={keepFocus}
              onClick={() => playWords(mark)}
            >
              <span>{text}</span>
            </button>
          );
        })}
      </div>
    </Lane>
  );
}
