import { Play } from 'lucide-react';
import { useState } from 'react';
import type { DraftResponses, RecordingCut } from '../../src/api/draft-methods.ts';
import { formatCount, formatDuration, formatNumber } from '../../src/units.ts';
import { totalSeconds, type Segment } from '../../src/vad/segmenter.ts';
import { playSpan } from '../clips/timeline/store.ts';
import { Segmented } from '../ui/controls.tsx';
import { Callout } from '../ui/states.tsx';
import { VirtualList } from '../ui/virtual-list.tsx';

export type TextSplits = DraftResponses['previewTextSplits'];

/** How much is played to either side of where unspoken text would have come. */
const AROUND_SECONDS = 2;

const clock = (seconds: number) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, '0')}`;

interface Row {
  id: string;
  place: string;
  text: string;
  span?: Segment;
}

function listsOf({ cuts, uncut }: TextSplits): Record<string, Row[]> {
  const unspoken = ({ id, seconds, unspokenText }: RecordingCut) =>
    unspokenText.map(({ text, line, at }) => {
      const span = { start: Math.max(0, at - AROUND_SECONDS), end: Math.min(seconds, at + AROUND_SECONDS) };
      return { id, text, span, place: `line ${formatNumber(line)}` };
    });
  const spoken = (id: string, span: Segment, text: string) => ({ id, span, text, place: clock(span.start) });
  return {
    Clips: cuts.flatMap(({ id, clips }) => clips.map((clip) => spoken(id, clip, clip.text))),
    'Speech not in the text': cuts.flatMap(({ id, extraSpeech }) =>
      extraSpeech.map((part) => spoken(id, part, part.heard)),
    ),
    'Text not spoken': cuts.flatMap(unspoken),
    ...(uncut.length > 0 && { 'Left uncut': uncut.map(({ id, message }) => ({ id, text: message, place: '' })) }),
  };
}

/** Only rows of the recording `playable`, which is the one behind the dialog, can be played. */
export function TextSplitResult({ splits, playable }: { splits: TextSplits; playable: string }) {
  const { cuts, uncut } = splits;
  const clips = cuts.flatMap((cut) => cut.clips);
  const [shown, setShown] = useState(clips.length === 0 && uncut.length > 0 ? 'Left uncut' : 'Clips');
  const lists = listsOf(splits);
  const options = Object.entries(lists).map(([value, { length }]) => ({
    value,
    label: `${value} (${formatNumber(length)})`,
  }));
  const isSeveral = cuts.length + uncut.length > 1;
  return (
    <>
      {clips.length > 0 && (
        <p role="status">
          {formatCount(clips.length, 'clip holds', 'clips hold')} {formatDuration(totalSeconds(clips))} of{' '}
          {formatDuration(cuts.reduce((sum, { seconds }) => sum + seconds, 0))}.
          {cuts.some(({ extraSpeech, unspokenText }) => extraSpeech.length + unspokenText.length > 0) &&
            ' Speech without text, and text without speech, are left out.'}
        </p>
      )}
      {clips.length === 0 && uncut.length === 0 && (
        <Callout tone="warning">
          None of the text was heard. Is it this recording’s, and is the model for its language?
        </Callout>
      )}
      <Segmented label="List" value={shown} options={options} onChange={setShown} />
      {lists[shown]!.length === 0 ? (
        <p className="muted">None.</p>
      ) : (
        <VirtualList key={shown} label={shown} items={lists[shown]!} rowHeight={44} maxHeight="46vh">
          {({ id, place, text, span }) => {
            const cells = (
              <>
                {isSeveral && (
                  <span className="muted truncate recording-name" title={id}>
                    {id.split('/').at(-1)}
                  </span>
                )}
                <span className="muted number">{place}</span>
                <span dir="auto">{text}</span>
              </>
            );
            return span && id === playable ? (
              <button
                className="list-row placed-text"
                title="Play"
                tabIndex={-1}
                onClick={() => playSpan(span.start, span.end)}
              >
                <Play className="faint" />
                {cells}
              </button>
            ) : (
              <div className="list-row placed-text">
                <Play visibility="hidden" />
                {cells}
              </div>
            );
          }}
        </VirtualList>
      )}
    </>
  );
}
