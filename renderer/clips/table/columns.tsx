import { Ban, Bot, GitCompareArrows, Pencil, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Clip } from '../../../src/project/clip.ts';
import { Doubt } from '../../check/doubt.tsx';
import type { Sort } from '../../state/clip-list.ts';
import { createDatasetStore } from '../../state/dataset-store.ts';
import { formatEncoding, formatRate } from '../../ui/format.ts';
import { rem } from '../../ui/scale.ts';

export interface Column {
  field: NonNullable<Sort>['field'] & keyof Clip;
  title: string;
  /** A CSS grid track. */
  width: string;
  numeric?: boolean;
  descendsFirst?: boolean;
  /** Shown unasked from this width of the table, in pixels, if the dataset has the field. */
  fromWidth: number;
  cell?: (clip: Clip) => ReactNode;
}

const ID_TAIL = 6;

/** Ids tend to differ at their ends, so a narrow cell gives up the extension, the folder, and then the middle. */
export function ShortId({ id }: { id: string }) {
  const [, folder = '', name = ''] = /^(.*\/)?(.*)$/s.exec(id.replace(/\.(wav|flac|mp3|ogg|opus|m4a|sph)$/i, ''))!;
  const characters = Array.from(name);
  return (
    <span className="short-id" title={id}>
      <span className="truncate">
        <span className="faint folder">{folder}</span>
        {characters.slice(0, -ID_TAIL).join('')}
      </span>
      {characters.slice(-ID_TAIL).join('')}
    </span>
  );
}

/** Room for the longest of these ids, as a CSS length. */
export const idWidthFor = (sample: Clip[]) => rem(Math.max(10, ...sample.map(({ id }) => id.length)) * 7 + 16);

export const columns: Column[] = [
  {
    field: 'id',
    title: 'Clip',
    width: 'minmax(4.375rem, min(26%, var(--longest-id)))',
    fromWidth: 0,
    cell: ({ id }) => <ShortId id={id} />,
  },
  {
    field: 'text',
    title: 'Transcript',
    width: 'minmax(5rem, 1fr)',
    fromWidth: 0,
    cell: ({ text }) => (text?.trim() ? text : <span className="faint">No transcript</span>),
  },
  {
    field: 'doubt',
    title: 'Doubt',
    width: '4.25rem',
    numeric: true,
    descendsFirst: true,
    fromWidth: 0,
    cell: ({ doubt }) => doubt !== null && <Doubt value={doubt} />,
  },
  { field: 'label', title: 'Label', width: 'minmax(3.125rem, 6.25rem)', fromWidth: 0 },
  { field: 'speaker', title: 'Speaker', width: 'minmax(3.125rem, 5.125rem)', fromWidth: 520 },
  { field: 'split', title: 'Split', width: '3.625rem', fromWidth: 720 },
  {
    field: 'encoding',
    title: 'Encoding',
    width: 'minmax(3.75rem, 8.125rem)',
    fromWidth: 1100,
    cell: ({ encoding }) => encoding && formatEncoding(encoding),
  },
  { field: 'channels', title: 'Channels', width: '5.25rem', numeric: true, fromWidth: 1200 },
  {
    field: 'sampleRate',
    title: 'Rate',
    width: '4.875rem',
    numeric: true,
    fromWidth: 840,
    cell: ({ sampleRate }) => sampleRate && formatRate(sampleRate),
  },
  {
    field: 'duration',
    title: 'Seconds',
    width: '5.375rem',
    numeric: true,
    fromWidth: 0,
    cell: ({ duration }) => duration?.toFixed(2),
  },
];

/** The columns that the user has turned on or off. */
export const useColumnChoices = createDatasetStore<Partial<Record<Column['field'], boolean>>>({});

/** Whether a column earns its room, going by a sample of the dataset's clips. */
export function showsUnasked({ field, fromWidth }: Column, sample: Clip[], tableWidth: number): boolean {
  const optional = ['text', 'doubt', 'label', 'speaker', 'split'].includes(field);
  return tableWidth >= fromWidth && (!optional || sample.some((clip) => clip[field] !== null));
}

export function Marks({ clip }: { clip: Clip }) {
  const edited = clip.text !== clip.sourceText || clip.adjusted;
  const marks = [
    clip.excluded && { label: 'Excluded', icon: Ban, tone: 'muted' },
    clip.problem !== null && { label: 'Broken', icon: TriangleAlert, tone: 'danger' },
    clip.conflict && { label: 'In conflict', icon: GitCompareArrows, tone: 'warning' },
    clip.draftBy !== null && { label: 'Model-labelled', icon: Bot, tone: 'warning' },
    edited && !clip.conflict && clip.draftBy === null && { label: 'Edited', icon: Pencil, tone: 'accent' },
  ].filter((mark) => mark !== false);
  return marks.map(({ label, icon: Icon, tone }) => (
    <span key={label} className={tone} role="img" aria-label={label} title={label}>
      <Icon />
    </span>
  ));
}
