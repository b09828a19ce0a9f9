import { Field, ParsedInput, Segmented, wholeNumber } from '../ui/controls.tsx';
import { choose, useChoices, type SlurmChoices } from './choices.ts';

const places = [
  { value: 'here', label: 'This machine' },
  { value: 'slurm', label: 'Slurm' },
] as const;

export function SlurmFields() {
  const { place, slurm } = useChoices();
  const change = (fields: Partial<SlurmChoices>) => choose({ slurm: { ...slurm, ...fields } });
  const text = (name: 'partition' | 'time' | 'sbatch', placeholder: string) => (
    <ParsedInput
      placeholder={placeholder}
      text={slurm[name]}
      parse={String}
      onChange={(to) => change({ [name]: to })}
    />
  );
  return (
    <>
      <div className="field">
        <span>Run on</span>
        <Segmented label="Run on" value={place} options={places} onChange={(place) => choose({ place })} />
      </div>
      {place === 'slurm' && (
        <>
          <div className="field-triple">
            <Field label="Partition">{text('partition', 'Default')}</Field>
            <Field label="Time limit">{text('time', 'Default')}</Field>
            <Field label="Tasks">
              <ParsedInput
                placeholder="Auto"
                text={String(slurm.parts ?? '')}
                parse={(typed) => (typed.trim() === '' ? null : wholeNumber(1)(typed))}
                onChange={(parts) => change({ parts })}
              />
            </Field>
          </div>
          <Field label="Other sbatch options">{text('sbatch', '-c 8 --mem=8G')}</Field>
        </>
      )}
    </>
  );
}
