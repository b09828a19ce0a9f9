import { wordTimeChoices, type ExportFormat, type WordTimeFormat } from '../../src/export/options.ts';
import { useEngine } from '../engine/use-engine.ts';
import { ModelField } from '../split/model-field.tsx';
import { Select } from '../ui/controls.tsx';

const titles: Record<WordTimeFormat, string> = {
  ctm: 'CTM, a file for each split',
  textgrid: 'TextGrid, a file for each clip',
  lhotse: 'Lhotse’s alignments only',
};

interface WordTimesFieldProps {
  format: ExportFormat;
  wordTimes: WordTimeFormat | null;
  /** Null is the model of the last check, or else the usual one. */
  model: string | null;
  onChange: (change: { wordTimes: WordTimeFormat | null } | { model: string | null }) => void;
}

export function WordTimesField({ format, wordTimes, model, onChange }: WordTimesFieldProps) {
  const lastUsed = useEngine('checkSummary', wordTimes ? {} : null).data?.model?.name ?? null;
  const choices = wordTimeChoices(format);
  if (choices.length === 0) return null;
  return (
    <>
      <div className="field">
        <span>Word times</span>
        <Select
          aria-label="Word times"
          value={wordTimes ?? ''}
          onChange={({ target }) => onChange({ wordTimes: (target.value || null) as WordTimeFormat | null })}
        >
          <option value="">None</option>
          {choices.map((choice) => (
            <option key={choice} value={choice}>
              {titles[choice]}
            </option>
          ))}
        </Select>
        {wordTimes && <p className="note">The model first listens to the clips that it has not checked.</p>}
      </div>
      {wordTimes && <ModelField kind="ctc" source={model ?? lastUsed} onChange={(to) => onChange({ model: to })} />}
    </>
  );
}
