import { FolderOpen } from 'lucide-react';
import { exportFormats, storeChoices, type ExportFormat } from '../../src/export/options.ts';
import { useDataset } from '../engine/status.ts';
import { choosePaths } from '../opening/choose-paths.ts';
import { notifyError } from '../state/notices.ts';
import { useFilter } from '../state/clip-list.ts';
import { Button, Checkbox, Field, ParsedInput, positiveNumber, Segmented, wholeNumber } from '../ui/controls.tsx';
import { choose, dependsOnEpoch, useChoices, type ExportRequest } from './choices.ts';

export const formats: Record<ExportFormat, { title: string; detail: string }> = {
  tfrecord: { title: 'TFRecord', detail: 'One example for each clip, for tf.data' },
  webdataset: { title: 'WebDataset', detail: 'Tar shards, for PyTorch loaders' },
  npz: { title: 'NumPy batches', detail: 'Collated and padded, under the recipe’s names' },
};

const storeTitles = { audio: 'Audio', features: 'Features', both: 'Both' };

async function browse(): Promise<void> {
  const [folder] = await choosePaths('output-folder');
  if (folder) choose({ folder });
}

function ShardFields({ request }: { request: ExportRequest }) {
  const { recipe } = useDataset();
  const hasFeatures = recipe.features !== null;
  return (
    <>
      <div className="field">
        <span>Store</span>
        <Segmented
          label="Store"
          value={request.store ?? recipe.shards.store ?? (hasFeatures ? 'features' : 'audio')}
          options={storeChoices.map((value) => ({
            value,
            label: storeTitles[value],
            disabled: value !== 'audio' && !hasFeatures,
          }))}
          onChange={(store) => choose({ store })}
        />
        {!hasFeatures && <p className="note">The recipe {recipe.name} makes no features.</p>}
      </div>
      <div className="field-pair">
        <Field label="Shard size (MB)">
          <ParsedInput
            text={String(request.shardMegabytes)}
            parse={positiveNumber}
            onChange={(shardMegabytes) => choose({ shardMegabytes })}
          />
        </Field>
        <Field label="Clips per shard">
          <ParsedInput
            placeholder="No limit"
            text={String(request.clipsPerShard ?? '')}
            parse={(text) => (text.trim() === '' ? null : wholeNumber(1)(text))}
            onChange={(clipsPerShard) => choose({ clipsPerShard })}
          />
        </Field>
      </div>
    </>
  );
}

export function ExportForm({ request }: { request: ExportRequest }) {
  const { recipe } = useDataset();
  const filtered = useChoices((choices) => choices.filtered);
  const hasFilter = useFilter().length > 0;
  return (
    <div className="sidebar-body stack">
      <div className="field formats" role="radiogroup" aria-label="Format">
        <span>Format</span>
        {exportFormats.map((format) => (
          <label key={format}>
            <input type="radio" name="format" checked={format === request.format} onChange={() => choose({ format })} />
            <strong>{formats[format].title}</strong> <span className="muted">{formats[format].detail}</span>
          </label>
        ))}
      </div>
      {request.format !== 'npz' && <ShardFields request={request} />}
      {dependsOnEpoch(request.format, recipe) && (
        <div className="field-pair">
          <Field label="Epoch">
            <ParsedInput text={String(request.epoch)} parse={wholeNumber(0)} onChange={(epoch) => choose({ epoch })} />
          </Field>
          <Checkbox checked={request.evaluation} onChange={({ target }) => choose({ evaluation: target.checked })}>
            As in evaluation
          </Checkbox>
        </div>
      )}
      <div className="field">
        <span>Folder</span>
        <div className="row">
          <input
            className="input"
            aria-label="Folder"
            title={request.folder}
            spellCheck={false}
            value={request.folder}
            onChange={({ target }) => choose({ folder: target.value })}
          />
          <Button
            className="square"
            icon={FolderOpen}
            aria-label="Browse"
            onClick={() => void browse().catch(notifyError)}
          />
        </div>
      </div>
      <Checkbox
        disabled={!hasFilter}
        checked={filtered && hasFilter}
        onChange={({ target }) => choose({ filtered: target.checked })}
      >
        Only clips that pass the filter
      </Checkbox>
    </div>
  );
}
