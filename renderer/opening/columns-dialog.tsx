import './columns.css';
import { keepPreviousData, useMutation, useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { mappedFields, timeUnits, type ColumnMapping, type SourceClip } from '../../src/formats/source.ts';
import type { MappingPreview } from '../../src/formats/table/mapping.ts';
import { formatCount } from '../../src/units.ts';
import { api } from '../engine/client.ts';
import { inTurn } from '../engine/edits.ts';
import { Button, Field, Select } from '../ui/controls.tsx';
import { Dialog } from '../ui/layers.tsx';
import { baseName, placeOf } from '../ui/paths.ts';
import { Callout, Loading } from '../ui/states.tsx';
import { dismiss, useColumnQuestion, type ColumnQuestion } from './column-question.ts';

const ROWS_SHOWN = 4;

const fieldTitles = {
  audio: 'Audio file',
  text: 'Transcript',
  id: 'Id',
  speaker: 'Speaker',
  split: 'Split',
  label: 'Label',
  start: 'Start',
  end: 'End',
  duration: 'Duration',
};

const clipColumns: Record<string, (clip: SourceClip) => string | null | undefined> = {
  Clip: ({ id }) => id,
  'Audio file': ({ audio }) => audio && baseName(audio),
  Transcript: ({ text }) => text,
  Speaker: ({ speaker }) => speaker,
  Split: ({ split }) => split,
  Label: ({ label }) => label,
  'Start (s)': ({ startSeconds, durationSeconds }) =>
    startSeconds > 0 || durationSeconds !== null ? startSeconds.toFixed(2) : null,
  Seconds: ({ durationSeconds, statedSeconds }) => (durationSeconds ?? statedSeconds)?.toFixed(2),
};

interface SampleProps {
  title: string;
  columns: { name: string; role?: string; unused?: boolean }[];
  rows: (string | null | undefined)[][];
}

function Sample({ title, columns, rows }: SampleProps) {
  return (
    <section className="field">
      <span>{title}</span>
      <div className="sample" tabIndex={0}>
        {rows.length === 0 ? (
          <p className="faint">None</p>
        ) : (
          <table aria-label={title}>
            <thead>
              <tr>
                {columns.map(({ name, role }, index) => (
                  <th key={index}>
                    <bdi>{name}</bdi> {role && <span className="badge accent">{role}</span>}
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {rows.slice(0, ROWS_SHOWN).map((cells, row) => (
                <tr key={row}>
                  {columns.map(({ unused }, index) => (
                    <td key={index} className={unused ? 'truncate faint' : 'truncate'} title={cells[index] ?? ''}>
                      <bdi>{cells[index]}</bdi>
                    </td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        )}
      </div>
    </section>
  );
}

function Samples({ columns, rows, mapping, clips }: MappingPreview) {
  const inFile = columns.map((name) => {
    const role = mappedFields.flatMap((field) => (mapping[field] === name ? fieldTitles[field] : [])).join(', ');
    return { name, role, unused: role === '' };
  });
  const filled = Object.entries(clipColumns).filter(([, cellOf]) => clips.some(cellOf));
  return (
    <>
      <Sample title="The first rows" columns={inFile} rows={rows} />
      <Sample
        title="The clips they make"
        columns={filled.map(([name]) => ({ name }))}
        rows={clips.map((clip) => filled.map(([, cellOf]) => cellOf(clip)))}
      />
    </>
  );
}

interface FieldsProps {
  columns: string[];
  mapping: ColumnMapping;
  onChange: (mapping: ColumnMapping) => void;
}

function Fields({ columns, mapping, onChange }: FieldsProps) {
  const hasTimes = [mapping.start, mapping.end, mapping.duration].some(Boolean);
  return (
    <div className="mapping-fields">
      {mappedFields.map((field) => (
        <Field key={field} label={fieldTitles[field]}>
          <Select
            aria-label={fieldTitles[field]}
            autoFocus={field === 'audio'}
            data-unset={!mapping[field]}
            value={mapping[field] ?? ''}
            onChange={({ target }) => onChange({ ...mapping, [field]: target.value || null })}
          >
            <option value="">None</option>
            {[...new Set(columns)].filter(Boolean).map((name) => (
              <option key={name} value={name}>
                {name}
              </option>
            ))}
          </Select>
        </Field>
      ))}
      <Field label="Times are in">
        <Select
          aria-label="Times are in"
          disabled={!hasTimes}
          value={mapping.timeUnit ?? 'seconds'}
          onChange={({ target }) => onChange({ ...mapping, timeUnit: target.value as ColumnMapping['timeUnit'] })}
        >
          {timeUnits.map((unit) => (
            <option key={unit}>{unit}</option>
          ))}
        </Select>
      </Field>
    </div>
  );
}

/** For want of an audio column, the engine's advice is about the command line. */
const faultOf = ({ fault, mapping, columns }: MappingPreview) =>
  fault && !mapping.audio && columns.length > 0 ? 'Choose the column that names the audio files.' : fault;

function Columns({ question }: { question: ColumnQuestion }) {
  const { path, mapping: saved, reason } = question;
  const close = () => dismiss(question);
  const [chosen, setChosen] = useState(saved ?? {});
  const preview = useQuery({
    queryKey: ['previewMapping', path, chosen],
    queryFn: ({ signal }) => api('previewMapping', { path, mapping: chosen }, signal),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const applying = useMutation({
    mutationFn: (mapping: ColumnMapping | null) => inTurn(() => question.apply(mapping)),
    onSuccess: close,
  });
  const { data } = preview;
  const fault = (applying.error ?? preview.error)?.message ?? (data && faultOf(data));
  const [problem, ...others] = data?.problems ?? [];
  const isReady = data?.fault === null && !preview.isPlaceholderData && !applying.isPending;

  function change(mapping: ColumnMapping) {
    applying.reset();
    setChosen(mapping);
  }

  return (
    <Dialog
      title={`Columns of ${baseName(path)}`}
      description={reason ?? 'Say which column holds what. The others are kept with each clip.'}
      width={920}
      onClose={close}
    >
      {!data && !fault && <Loading title="Reading the first rows" />}
      {/* The preview’s mapping is complete, so changing one field sets off no new guess at the others. */}
      {data && <Fields columns={data.columns} mapping={{ ...data.mapping, ...chosen }} onChange={change} />}
      {data && <Samples {...data} />}
      <div className="row mapping-footer">
        {fault ? (
          <Callout tone="danger">{fault}</Callout>
        ) : (
          problem && (
            <Callout tone="warning">
              {placeOf(problem)}: {problem.message}
              {others.length > 0 && ` (And ${formatCount(others.length, 'more row')}.)`}
            </Callout>
          )
        )}
        {saved && (
          <Button disabled={applying.isPending} onClick={() => applying.mutate(null)}>
            Back to automatic
          </Button>
        )}
        <Button onClick={close}>Cancel</Button>
        <Button kind="primary" disabled={!isReady} onClick={() => applying.mutate(data!.mapping)}>
          Use these columns
        </Button>
      </div>
    </Dialog>
  );
}

export function ColumnsDialog() {
  const question = useColumnQuestion((state) => state.question);
  return question && <Columns key={question.path} question={question} />;
}
