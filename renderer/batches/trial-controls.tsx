import { ChevronRight } from 'lucide-react';
import { useState } from 'react';
import { MOST_COPIES } from '../../src/augment/rules.ts';
import { asEdited, setRecipe, useRecipes } from '../engine/recipes.ts';
import { refreshStatus, useDataset } from '../engine/status.ts';
import { fieldsOf, isSwitch, labelOf, type Schema } from '../recipe/schema.ts';
import { SettingInput } from '../recipe/setting-input.tsx';
import { notify, notifyError } from '../state/notices.ts';
import { Button, Checkbox, Field, ParsedInput, wholeNumber } from '../ui/controls.tsx';
import { samplerSummaries } from './samplers.ts';
import { changeTrial, trySettings, useBatchFilter, useOverrides, useTrial } from './trial.ts';

export function TrialControls() {
  const { key: dataset, recipe } = useDataset();
  const schema = (useRecipes().data?.schema as Schema | undefined)?.properties?.batching;
  const { epoch, copies, evaluation, filtered } = useTrial();
  const overrides = useOverrides();
  const hasFilter = useBatchFilter().length > 0;
  const [showsAll, setShowsAll] = useState(false);
  const settings: Record<string, unknown> & typeof recipe.batching = { ...recipe.batching, ...overrides };
  const fields = schema ? fieldsOf(schema, settings) : [];
  const trying = Object.keys(overrides).length > 0;

  function control([key, field]: [string, Schema]) {
    const input = <SettingInput schema={field} value={settings[key]} onChange={(to) => trySettings({ [key]: to })} />;
    return (
      <div key={key} className="trial-setting" data-changed={key in overrides} title={field.description}>
        {isSwitch(field) ? (
          <label className="checkbox">
            {input} {labelOf(key)}
          </label>
        ) : (
          <Field label={labelOf(key)}>{input}</Field>
        )}
        {key === 'sampler' && <p className="note">{samplerSummaries[settings.sampler]}</p>}
      </div>
    );
  }

  async function save() {
    await setRecipe(dataset, asEdited({ ...recipe, batching: settings }));
    await refreshStatus();
    useTrial.setState({ overrides: {} });
    notify('The recipe now has these settings');
  }

  const isMain = ([key, field]: [string, Schema]) => key === 'sampler' || field.samplers !== undefined;
  return (
    <aside className="sidebar" aria-label="Batching settings">
      <header className="row">
        <h1 className="page-title">Batches</h1>
      </header>
      <div className="sidebar-body stack trial">
        {fields.filter(isMain).map(control)}
        <button className="row muted disclosure" aria-expanded={showsAll} onClick={() => setShowsAll(!showsAll)}>
          <ChevronRight /> Shuffling, limits, padding, crop
        </button>
        {showsAll && fields.filter((field) => !isMain(field)).map(control)}
        <hr />
        <Field label="Epoch">
          <ParsedInput
            type="number"
            min={0}
            text={String(epoch)}
            parse={wholeNumber(0)}
            onChange={(value) => changeTrial({ epoch: value })}
          />
        </Field>
        {recipe.augment.length > 0 && (
          <Field label="Copies">
            <ParsedInput
              type="number"
              title="Augmented copies of each training clip"
              min={0}
              max={MOST_COPIES}
              disabled={evaluation}
              text={String(evaluation ? 0 : copies)}
              parse={wholeNumber(0, MOST_COPIES)}
              onChange={(value) => changeTrial({ copies: value })}
            />
          </Field>
        )}
        <div>
          <Checkbox
            title="No shuffling, no random crops, and the last batch is kept"
            checked={evaluation}
            onChange={({ target }) => changeTrial({ evaluation: target.checked })}
          >
            As in evaluation
          </Checkbox>
          <Checkbox
            disabled={!hasFilter}
            checked={filtered && hasFilter}
            onChange={({ target }) => changeTrial({ filtered: target.checked })}
          >
            Only clips that pass the filter
          </Checkbox>
        </div>
      </div>
      <footer className="stack trial">
        <p className="note">
          {trying ? 'On trial. Exports still use the recipe.' : 'These are the recipe’s settings.'}
        </p>
        <div className="row">
          <Button kind={trying ? 'primary' : 'plain'} disabled={!trying} onClick={() => void save().catch(notifyError)}>
            Save to recipe
          </Button>
          <Button disabled={!trying} onClick={() => changeTrial({ overrides: {} })}>
            Reset
          </Button>
        </div>
      </footer>
    </aside>
  );
}
