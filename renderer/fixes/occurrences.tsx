import { useState } from 'react';
import { NOT_EXCLUDED, type Condition } from '../../src/project/filter.ts';
import { describeCharacter } from '../../src/text/characters.ts';
import { formatCount, formatDuration, formatNumber } from '../../src/units.ts';
import { ShortId } from '../clips/table/columns.tsx';
import { useEngine, type Answer } from '../engine/use-engine.ts';
import { showClip, showClips } from '../state/clip-list.ts';
import { Button, Form, ParsedInput } from '../ui/controls.tsx';
import { MarkedText } from '../ui/marked-text.tsx';
import { markEvery } from '../ui/marks.ts';
import { Failure, Loading } from '../ui/states.tsx';
import { readCodes, spellCodes } from './code-points.ts';
import { ApplyButton, FixCounts, FixPreviewPane } from './fix-preview.tsx';
import { replacementOf } from './kinds.ts';
import { askForFix } from './request.ts';
import { useFix } from './use-fix.ts';

const MOST_LISTED = 100;

interface OccurrencesProps {
  text: string;
  isWord: boolean;
  within: Condition[];
  onReplaced: () => void;
}

function Listed({ answer, text, isWord }: Pick<OccurrencesProps, 'text' | 'isWord'> & { answer: Answer<'clips'> }) {
  const { data, error, retry } = answer;
  if (error) return <Failure title="The clips could not be listed" error={error} retry={retry} />;
  if (!data) return <Loading title="Listing the clips" />;
  return (
    <table className="plain-table examples" aria-label="Its clips">
      <tbody>
        {data.clips.map((clip) => (
          <tr key={clip.id}>
            <td>
              <button type="button" className="link" tabIndex={-1} onClick={() => showClip(clip.id)}>
                <ShortId id={clip.id} />
              </button>
            </td>
            <td>
              <MarkedText pieces={markEvery(clip.text ?? '', text, isWord)} context={48} />
            </td>
          </tr>
        ))}
        {data.total > data.clips.length && (
          <tr>
            <td className="faint" colSpan={2}>
              and {formatNumber(data.total - data.clips.length)} more
            </td>
          </tr>
        )}
      </tbody>
    </table>
  );
}

/** The clips that hold a character or word. Once a replacement is typed, what it would make of them. */
export function Occurrences({ text, isWord, within, onReplaced }: OccurrencesProps) {
  const condition: Condition = { field: isWord ? 'word' : 'char', op: '=', values: [text] };
  const filter = [...within, condition];
  const clips = useEngine('clips', { filter: [...filter, NOT_EXCLUDED], sort: null, offset: 0, limit: MOST_LISTED });
  const [replacement, setReplacement] = useState<string | null>(null);
  const fix = replacementOf(isWord, text, replacement ?? '');
  const state = useFix(replacement === null ? null : { filter, fix }, onReplaced);
  const name = (!isWord && describeCharacter(text).name) || `“${text}”`;
  return (
    <Form className="stack occurrences" onSubmit={() => state.apply()}>
      <div className="row">
        <span className="truncate">
          Replace <bdi className="sought">{name}</bdi> with
        </span>
        <ParsedInput
          aria-label="Replacement"
          dir="auto"
          placeholder={replacement === '' ? 'nothing' : undefined}
          text={spellCodes(replacement ?? '')}
          parse={readCodes}
          onChange={(typed) => setReplacement(typed || null)}
        />
        <Button
          kind="quiet"
          aria-pressed={replacement === ''}
          onClick={() => setReplacement(replacement === '' ? null : '')}
        >
          Remove it
        </Button>
      </div>
      <section className="well" aria-label="Preview" tabIndex={0}>
        {replacement === null ? (
          <Listed answer={clips} text={text} isWord={isWord} />
        ) : (
          <FixPreviewPane state={state} />
        )}
      </section>
      <footer className="row">
        {replacement !== null ? (
          <FixCounts state={state} />
        ) : (
          clips.data && (
            <span className="number">
              <strong>{formatCount(clips.data.total, 'clip')}</strong>
              <span className="muted"> · {formatDuration(clips.data.seconds)}</span>
            </span>
          )
        )}
        <Button
          className="push"
          onClick={() => showClips({ group: condition.field, label: `Contains ${name}`, conditions: [condition] })}
        >
          Show in Clips
        </Button>
        <Button onClick={() => askForFix({ filter, fix })}>Other fixes…</Button>
        <ApplyButton state={state} />
      </footer>
    </Form>
  );
}
