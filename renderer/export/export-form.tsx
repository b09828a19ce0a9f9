import { MOST_COPIES } from '../../src/augment/rules.ts';
import {
  clipOrders,
  exportFormats,
  formatFacts,
  type AudioCodec,
  type ExportFormat,
  type FormatFacts,
} from '../../src/export/options.ts';
import { voiceRateWarning } from '../../src/recipes/voice-rate.ts';
import { WordTimesField } from '../draft/word-times-field.tsx';
import { pickRecipe } from '../engine/recipes.ts';
import { useDataset } from '../engine/status.ts';
import { useFilter } from '../state/clip-list.ts';
import { Checkbox, Field, ParsedInput, positiveNumber, Segmented, Select, wholeNumber } from '../ui/controls.tsx';
import { Callout } from '../ui/states.tsx';
import { applicable, type ExportRequest } from './applicable.ts';
import { choose, chooseDevice, chooseTime, useChoices } from './choices.ts';
import { DeviceField, GpuStatus } from './device-field.tsx';
import { SlurmFields } from './slurm-fields.tsx';

const layoutTitles: Record<FormatFacts['layout'], string> = {
  shards: 'Shards',
  files: 'A file for each clip',
  batches: 'Batches',
  manifest: 'Only the manifest',
};
const storeTitles = { audio: 'Audio', features: 'Features', both: 'Both' };
export const codecTitles = { wav: 'WAV', flac: 'FLAC', opus: 'Opus' };
const orders = {
  source: { label: 'As listed', note: undefined },
  shuffled: { label: 'Shuffled', note: 'Repeatable: it follows the seed and the epoch.' },
  bucketed: { label: 'By duration', note: 'Like durations together, shuffled within a shard.' },
};

function FormatField({ format }: { format: ExportFormat }) {
  return (
    <div className="field">
      <span>Format</span>
      <Select
        aria-label="Format"
        value={format}
        onChange={({ target }) => choose({ format: target.value as ExportFormat })}
      >
        {Object.entries(layoutTitles).map(([layout, title]) => (
          <optgroup key={layout} label={title}>
            {exportFormats
              .filter((each) => formatFacts[each].layout === layout)
              .map((each) => (
                <option key={each} value={each}>
                  {formatFacts[each].title}
                </option>
              ))}
          </optgroup>
        ))}
      </Select>
      <p className="note">{formatFacts[format].description}.</p>
    </div>
  );
}

function Choice<T extends string>({ note, ...segmented }: Parameters<typeof Segmented<T>>[0] & { note?: string }) {
  return (
    <div className="field">
      <span>{segmented.label}</span>
      <Segmented {...segmented} />
      {note && <p className="note">{note}</p>}
    </div>
  );
}

function ShardSize({ request }: { request: ExportRequest }) {
  return (
    <div className="field-pair">
      <Field label="Most MB in a shard">
        <ParsedInput
          text={String(request.shardMegabytes)}
          parse={positiveNumber}
          onChange={(shardMegabytes) => choose({ shardMegabytes })}
        />
      </Field>
      <Field label="Most clips in a shard">
        <ParsedInput
          placeholder="No limit"
          text={String(request.clipsPerShard ?? '')}
          parse={(text) => (text.trim() === '' ? null : wholeNumber(1)(text))}
          onChange={(clipsPerShard) => choose({ clipsPerShard })}
        />
      </Field>
    </div>
  );
}

function Copies({ request: { copies, clock }, hasClock }: { request: ExportRequest; hasClock: boolean }) {
  return (
    <div className="field-pair">
      <Field label="Augmented copies">
        <ParsedInput
          text={String(copies ?? 1)}
          parse={wholeNumber(0, MOST_COPIES)}
          onChange={(copies) => choose({ copies })}
        />
      </Field>
      {hasClock && (
        <Field label="Training clock (%)">
          <ParsedInput
            text={String(Math.round(clock * 100))}
            parse={wholeNumber(0, 100)}
            onChange={(percent) => chooseTime({ clock: percent / 100 })}
          />
        </Field>
      )}
    </div>
  );
}

interface ExportFormProps {
  request: ExportRequest;
  /** What the engine takes when no codec is chosen. Until that is known, none is shown as chosen. */
  defaultCodec: AudioCodec | undefined;
  offersSlurm: boolean;
}

export function ExportForm({ request, defaultCodec, offersSlurm }: ExportFormProps) {
  const { recipe } = useDataset();
  const filtered = useChoices((choices) => choices.filtered);
  const hasFilter = useFilter().length > 0;
  const { stores, codecs } = formatFacts[request.format];
  const { shows, store } = applicable(request, recipe);
  const rateWarning = voiceRateWarning(request.format, recipe);
  const codec = request.audio ?? codecs.find((each) => each === defaultCodec) ?? null;
  return (
    <div className="sidebar-body stack">
      <FormatField format={request.format} />
      {rateWarning && (
        <Callout tone="warning">
          {rateWarning}{' '}
          <button className="link" onClick={() => pickRecipe('tts')}>
            Use the tts recipe
          </button>
        </Callout>
      )}
      {shows.store && (
        <Choice
          label="Store"
          value={store}
          options={stores.map((value) => ({ value, label: storeTitles[value] }))}
          onChange={(store) => choose({ store })}
        />
      )}
      {shows.audio && (
        <Choice
          label="Audio as"
          value={codec}
          options={codecs.map((value) => ({ value, label: codecTitles[value] }))}
          note={codec === 'opus' ? 'Much the smallest, but lossy.' : undefined}
          onChange={(audio) => choose({ audio })}
        />
      )}
      {shows.order && (
        <Choice
          label="Order"
          value={request.order}
          options={clipOrders.map((value) => ({ value, label: orders[value].label }))}
          note={orders[request.order].note}
          onChange={(order) => choose({ order })}
        />
      )}
      {shows.shardSize && <ShardSize request={request} />}
      {shows.copies && <Copies request={request} hasClock={shows.clock} />}
      {shows.epoch && (
        <div className="field-pair">
          <Field label="Epoch">
            <ParsedInput
              text={String(request.epoch)}
              parse={wholeNumber(0)}
              onChange={(epoch) => chooseTime({ epoch })}
            />
          </Field>
          {shows.evaluation && (
            <Checkbox checked={request.evaluation} onChange={({ target }) => choose({ evaluation: target.checked })}>
              As in evaluation
            </Checkbox>
          )}
        </div>
      )}
      {shows.device && (
        <DeviceField label="Compute features on" value={request.device} onChange={chooseDevice}>
          <GpuStatus device={request.device} />
        </DeviceField>
      )}
      <WordTimesField {...request} onChange={choose} />
      {hasFilter && (
        <Checkbox checked={filtered} onChange={({ target }) => choose({ filtered: target.checked })}>
          Only clips that pass the filter
        </Checkbox>
      )}
      {offersSlurm && <SlurmFields />}
    </div>
  );
}
