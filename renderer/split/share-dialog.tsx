import { Play } from 'lucide-react';
import { useState } from 'react';
import { likelyWordCount, wordsOf } from '../../src/split/words.ts';
import { playSpan } from '../clips/timeline/store.ts';
import { Button, Form } from '../ui/controls.tsx';
import { Dialog } from '../ui/layers.tsx';
import { lengthOf, type Region } from './regions.ts';

interface ShareDialogProps {
  region: Region;
  at: number;
  onSplit: (words: number) => void;
  onClose: () => void;
}

/** Asks where a cut falls among a clip's words. It starts where an even pace would put it. */
export function ShareDialog({ region, at, onSplit, onClose }: ShareDialogProps) {
  const words = wordsOf(region.text!);
  const [count, setCount] = useState(likelyWordCount(region.text!, (at - region.start) / lengthOf(region)));
  return (
    <Dialog
      title="Share the transcript"
      description="Click the first word after the cut, or move the cut with the arrow keys."
      width={600}
      onClose={onClose}
    >
      <Form className="stack" onSubmit={() => onSplit(count)}>
        <p className="shared-words" dir="auto">
          {words.map((word, index) => (
            <span key={index} data-half={index < count ? 'first' : 'second'} onClick={() => setCount(index)}>
              {word}
            </span>
          ))}
        </p>
        <input
          type="range"
          className="split-slider"
          aria-label="Words before the cut"
          aria-valuetext={`${count}: ${words.slice(Math.max(0, count - 2), count).join('')}`}
          max={words.length}
          value={count}
          onChange={({ target }) => setCount(target.valueAsNumber)}
        />
        <div className="row">
          <Button icon={Play} onClick={() => playSpan(Math.max(region.start, at - 3), at)}>
            Up to the cut
          </Button>
          <Button icon={Play} onClick={() => playSpan(at, Math.min(region.end, at + 3))}>
            From the cut
          </Button>
          <Button className="push" onClick={onClose}>
            Cancel
          </Button>
          <Button kind="primary" type="submit">
            Split
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}
