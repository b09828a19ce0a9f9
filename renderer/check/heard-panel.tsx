import { Fragment } from 'react';
import { styled } from '../../src/align/accept.ts';
import { DOUBTFUL, type ClipScore } from '../../src/align/results.ts';
import { useInspectorKeys } from '../clips/inspector/use-inspector-keys.ts';
import { useTimeline } from '../clips/timeline/store.ts';
import { useDataset } from '../engine/status.ts';
import { useEngine } from '../engine/use-engine.ts';
import { Button, keepFocus } from '../ui/controls.tsx';
import { Callout } from '../ui/states.tsx';
import { acceptHeard, keepTranscript, playWords, useCheck } from './actions.ts';
import { Doubt } from './doubt.tsx';

/** The word before or after the one that the playhead is in. */
function playNeighbour({ words }: ClipScore, step: 1 | -1): void {
  const { playhead } = useTimeline.getState();
  const middles = words.map(({ startSeconds, endSeconds }) => (startSeconds + endSeconds) / 2);
  const passed = middles.filter((middle) => middle < playhead - 0.12).length;
  const word = words[step === 1 ? passed : Math.max(0, passed - 2)];
  if (word) playWords(word);
}

interface DiffProps {
  id: string;
  score: ClipScore;
  /** False while the next clip, or the score of an edit, is on its way. */
  isCurrent: boolean;
}

function Diff({ id, score, isCurrent }: DiffProps) {
  const { key: dataset } = useDataset();
  const { text, differences, isKept } = score;
  const identity = `${id}\n${text}`;
  const picked = useCheck((state) => (state.picked?.score === identity ? state.picked.index : null));
  const worst = differences.reduce((best, { doubt }, index) => (doubt > differences[best]!.doubt ? index : best), 0);
  const current = picked ?? worst;

  function pick(index: number) {
    useCheck.setState({ picked: { score: identity, index } });
    playWords(differences[index]!);
  }
  const step = (by: number) => pick(picked === null ? worst : (picked + by + differences.length) % differences.length);
  const accept = (wholeLine: boolean) =>
    isCurrent && acceptHeard(dataset, id, score, wholeLine ? differences : [differences[current]!]);
  const toggleKept = () => isCurrent && keepTranscript(dataset, id, !isKept);
  useInspectorKeys(({ key, shiftKey, repeat }) => {
    if (!isCurrent) return undefined;
    if (key === ',' || key === '.') return () => playNeighbour(score, key === '.' ? 1 : -1);
    if (key.toLowerCase() === 'k' && (isKept || differences.length > 0)) return () => repeat || toggleKept();
    if (differences.length === 0) return undefined;
    return { w: () => step(shiftKey ? -1 : 1), y: () => repeat || accept(shiftKey) }[key.toLowerCase()];
  }, 'alone');

  return (
    <section className="heard" aria-label="What the model heard" aria-busy={!isCurrent}>
      <header className="row" onMouseDown={keepFocus}>
        <h3 className="eyebrow" title={score.heard}>
          Heard
        </h3>
        <Doubt value={score.doubt} />
        {isKept ? (
          <>
            <span className="muted">Kept as right.</span>
            <Button kind="quiet" className="push" onClick={toggleKept}>
              Doubt again <kbd>K</kbd>
            </Button>
          </>
        ) : differences.length === 0 ? (
          <span className="muted">The model hears the same words.</span>
        ) : (
          <>
            <Button kind="quiet" className="push" onClick={() => step(1)}>
              Listen <kbd>W</kbd>
            </Button>
            <Button kind="quiet" onClick={() => accept(false)}>
              Accept word <kbd>Y</kbd>
            </Button>
            <Button kind="quiet" onClick={() => accept(true)}>
              Accept line <kbd>Shift+Y</kbd>
            </Button>
            <Button kind="quiet" title="The transcript is right as it is" onClick={toggleKept}>
              Keep <kbd>K</kbd>
            </Button>
          </>
        )}
      </header>
      {differences.length > 0 && (
        <p className="marked" dir="auto">
          {differences.map((difference, index) => {
            const { start, end, heard, doubt } = difference;
            return (
              <Fragment key={index}>
                {text.slice(differences[index - 1]?.end ?? 0, start)}
                <span
                  className="difference"
                  role="button"
                  title={`Doubt ${doubt.toFixed(2)}`}
                  aria-pressed={index === current}
                  data-doubtful={doubt >= DOUBTFUL}
                  data-missing={start === end}
                  onMouseDown={keepFocus}
                  onClick={() => pick(index)}
                >
                  {start < end && <del>{text.slice(start, end)}</del>}
                  {heard && <ins>{styled(text, difference)}</ins>}
                </span>
              </Fragment>
            );
          })}
          {text.slice(differences.at(-1)!.end)}
        </p>
      )}
    </section>
  );
}

/** Nothing, for a clip that has not been checked. `shown` is the clip that the editor has, and its text. */
export function HeardPanel({ id, shown }: { id: string; shown: { id: string; text: string | null } }) {
  const { data, request, error } = useEngine('clipScore', { id });
  if (error) return <Callout tone="danger">The clip could not be scored: {error.message}</Callout>;
  if (!data) return null;
  return <Diff id={request!.id} score={data} isCurrent={request!.id === shown.id && data.text === shown.text} />;
}
