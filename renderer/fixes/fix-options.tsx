import { ArrowRight, Plus, X } from 'lucide-react';
import type { ComponentProps } from 'react';
import type { Fix, FixOf } from '../../src/fixes/schema.ts';
import { formatDuration } from '../../src/units.ts';
import { useEngine } from '../engine/use-engine.ts';
import {
  Button,
  Checkbox,
  Field,
  numberBetween,
  ParsedInput,
  Segmented,
  Select,
  wholeNumber,
} from '../ui/controls.tsx';
import { readCodes, spellCodes } from './code-points.ts';

interface OptionsProps<F extends Fix> {
  fix: F;
  onChange: (fix: Fix) => void;
}

const CHANNELS_OFFERED = 8;
const choices = <T extends string>(labels: Record<T, string>) =>
  (Object.keys(labels) as T[]).map((value) => ({ value, label: labels[value] }));

interface TextFieldProps extends Omit<ComponentProps<'input'>, 'onChange'> {
  label: string;
  onChange: (text: string) => void;
}

function TextField({ label, onChange, ...rest }: TextFieldProps) {
  return (
    <Field label={label}>
      <input
        className="input"
        dir="auto"
        spellCheck={false}
        onChange={({ target }) => onChange(target.value)}
        {...rest}
      />
    </Field>
  );
}

function Choice<T extends string>(props: Parameters<typeof Segmented<T>>[0]) {
  return (
    <div className="field fitted">
      <span>{props.label}</span>
      <Segmented {...props} />
    </div>
  );
}

/** A checkbox for each of the fix's flags that `labels` names. */
function Flags<F extends Fix>({ fix, onChange, labels }: OptionsProps<F> & { labels: { [Key in keyof F]?: string } }) {
  return (Object.entries(labels) as [keyof F & string, string][]).map(([key, label]) => (
    <Checkbox
      key={key}
      checked={fix[key] === true}
      onChange={({ target }) => onChange({ ...fix, [key]: target.checked })}
    >
      {label}
    </Checkbox>
  ));
}

function Pairs({ fix, onChange }: OptionsProps<FixOf<'map'>>) {
  const change = (pairs: typeof fix.pairs) => onChange({ ...fix, pairs });
  return (
    <div className="pairs">
      {fix.pairs.map(([from, to], index) => (
        <div key={index} className="row">
          <ParsedInput
            aria-label={`Character ${index + 1}`}
            text={spellCodes(from)}
            parse={readCodes}
            onChange={(text) => change(fix.pairs.with(index, [text, to]))}
          />
          <ArrowRight className="faint" />
          <ParsedInput
            aria-label={`Replacement ${index + 1}`}
            placeholder="nothing"
            text={spellCodes(to)}
            parse={readCodes}
            onChange={(text) => change(fix.pairs.with(index, [from, text]))}
          />
          {fix.pairs.length > 1 && (
            <Button
              kind="quiet"
              className="square"
              icon={X}
              aria-label={`Remove pair ${index + 1}`}
              onClick={() => change(fix.pairs.toSpliced(index, 1))}
            />
          )}
        </div>
      ))}
      <Button kind="quiet" icon={Plus} onClick={() => change([...fix.pairs, ['', '']])}>
        Add a pair
      </Button>
    </div>
  );
}

function Splits({ fix, onChange }: OptionsProps<FixOf<'splits'>>) {
  const hours = (key: 'devHours' | 'testHours', name: string) => (
    <Field label={`${name} hours${fix[key] < 1 ? ` (${formatDuration(fix[key] * 3600)})` : ''}`}>
      <ParsedInput
        aria-label={`${name} hours`}
        text={String(fix[key])}
        parse={numberBetween(0, 1e6)}
        onChange={(value) => onChange({ ...fix, [key]: value })}
      />
    </Field>
  );
  return (
    <>
      {hours('devHours', 'Dev')}
      {hours('testHours', 'Test')}
      <Field label="Seed">
        <ParsedInput text={String(fix.seed)} parse={wholeNumber(0)} onChange={(seed) => onChange({ ...fix, seed })} />
      </Field>
      <Flags
        fix={fix}
        onChange={onChange}
        labels={{
          speakersApart: 'Speakers apart',
          sentencesApart: 'Sentences apart',
          recordingsApart: 'Recordings apart',
        }}
      />
    </>
  );
}

function Code({ fix, onChange }: OptionsProps<FixOf<'accept' | 'reopen'>>) {
  const { data, error } = useEngine('audit', { filter: [] });
  const groups = data?.groups.filter(({ severity, hasClips }) => hasClips && severity !== 'error') ?? [];
  const titles = new Map(groups.map(({ code, title }) => [code, title]));
  return (
    <Field label="Finding">
      <Select value={fix.code} onChange={({ target }) => onChange({ ...fix, code: target.value })}>
        {!titles.has(fix.code) && (
          <option value={fix.code}>{fix.code || (data ? 'Choose…' : (error?.message ?? 'Auditing…'))}</option>
        )}
        {Array.from(titles, ([code, title]) => (
          <option key={code} value={code}>
            {title}
          </option>
        ))}
      </Select>
    </Field>
  );
}

/** The settings of a fix. Many kinds have none. */
export function FixOptions({ fix, onChange }: OptionsProps<Fix>) {
  switch (fix.kind) {
    case 'replace':
      return (
        <>
          <TextField label="Find" value={fix.find} onChange={(find) => onChange({ ...fix, find })} />
          <TextField
            label="Replace with"
            placeholder="nothing"
            value={fix.with}
            onChange={(text) => onChange({ ...fix, with: text })}
          />
          <Flags
            fix={fix}
            onChange={onChange}
            labels={{ ignoreCase: 'Any case', wholeWord: 'Whole words', regex: 'Regular expression' }}
          />
        </>
      );
    case 'case':
      return (
        <>
          <Choice
            label="Case"
            value={fix.to}
            options={choices({ lower: 'lower', upper: 'UPPER' })}
            onChange={(to) => onChange({ ...fix, to })}
          />
          <TextField
            label="Language"
            placeholder="any"
            value={fix.language ?? ''}
            onChange={(text) => onChange({ ...fix, language: text.trim() || null })}
          />
        </>
      );
    case 'unicode':
      return (
        <Choice
          label="Form"
          value={fix.form}
          options={choices({ NFC: 'NFC', NFD: 'NFD', NFKC: 'NFKC', NFKD: 'NFKD' })}
          onChange={(form) => onChange({ ...fix, form })}
        />
      );
    case 'punctuation':
      return (
        <>
          <Choice
            label="Punctuation"
            value={fix.mode}
            options={choices({ simplify: 'Simplify', remove: 'Remove' })}
            onChange={(mode) => onChange({ ...fix, mode })}
          />
          <TextField
            label="Marks to leave alone"
            placeholder="none"
            value={fix.keep}
            onChange={(keep) => onChange({ ...fix, keep })}
          />
        </>
      );
    case 'map':
      return <Pairs fix={fix} onChange={onChange} />;
    case 'trim-silence':
      return (
        <Field label="Seconds to keep at each end">
          <ParsedInput
            text={String(fix.keepSeconds)}
            parse={numberBetween(0, 10)}
            onChange={(keepSeconds) => onChange({ ...fix, keepSeconds })}
          />
        </Field>
      );
    case 'loudness':
      return (
        <Field label="Target in LUFS, from −70 to 0">
          <ParsedInput
            placeholder="the dataset’s median"
            text={String(fix.targetLufs ?? '')}
            parse={(text) => (text.trim() === '' ? null : numberBetween(-70, 0)(text))}
            onChange={(targetLufs) => onChange({ ...fix, targetLufs })}
          />
        </Field>
      );
    case 'channel':
      return (
        <Field label="Channel">
          <Select
            value={fix.channel}
            onChange={({ target: { value } }) =>
              onChange({ ...fix, channel: value === 'loudest' || value === 'mix' ? value : Number(value) })
            }
          >
            <option value="loudest">The loudest of each clip</option>
            <option value="mix">The mix of all</option>
            {Array.from({ length: CHANNELS_OFFERED }, (_, channel) => (
              <option key={channel} value={channel}>
                Channel {channel + 1}
              </option>
            ))}
          </Select>
        </Field>
      );
    case 'set':
      return (
        <>
          <Choice
            label="Field"
            value={fix.field}
            options={choices({ speaker: 'Speaker', label: 'Label', split: 'Split' })}
            onChange={(field) => onChange({ ...fix, field })}
          />
          <Field label="Value">
            <ParsedInput
              placeholder="not set"
              text={fix.value ?? ''}
              parse={(text) => text.trim() || null}
              onChange={(value) => onChange({ ...fix, value })}
            />
          </Field>
        </>
      );
    case 'splits':
      return <Splits fix={fix} onChange={onChange} />;
    case 'accept':
    case 'reopen':
      return <Code fix={fix} onChange={onChange} />;
    default:
      return null;
  }
}
