import { useState, type ReactNode } from 'react';
import { Checkbox, Segmented } from '../ui/controls.tsx';
import type { Problem } from './draft.ts';
import {
  choicesOf,
  fieldsOf,
  isOptional,
  isSettings,
  itemsOf,
  labelOf,
  startingValue,
  typeOf,
  variantFor,
  variantsOf,
  type Schema,
} from './schema.ts';
import { SettingInput } from './setting-input.tsx';

interface SettingProps {
  /** Such as ['batching', 'batchSize']. Empty for the recipe itself. */
  path: string[];
  schema: Schema;
  value: unknown;
  problems: Problem[];
  onChange: (value: unknown) => void;
}

export const isUnder = ({ key }: Problem, path: string) => key === path || key.startsWith(`${path}.`);

function Messages({ id, problems }: { id?: string; problems: Problem[] }) {
  if (problems.length === 0) return null;
  return (
    <p id={id} className="setting-problem danger">
      {problems.map(({ message }) => message).join(' ')}
    </p>
  );
}

function Setting({ path, schema, value, problems, onChange }: SettingProps) {
  const key = path.join('.');
  const own = problems.filter((problem) => isUnder(problem, key));
  const items = itemsOf(schema);
  const itemChoices = items && choicesOf(items);
  return (
    <div className="setting">
      <div>
        <label htmlFor={key} title={key}>
          {labelOf(path.at(-1)!)}
        </label>
        <p id={`${key}-help`} className="muted">
          {schema.description} {itemChoices && `Any of ${itemChoices.join(', ')}.`}
        </p>
      </div>
      <SettingInput
        id={key}
        schema={schema}
        value={value}
        onChange={onChange}
        aria-invalid={own.length > 0}
        aria-describedby={`${key}-help ${key}-problem`}
      />
      <Messages id={`${key}-problem`} problems={own} />
    </div>
  );
}

/** A group of settings, with its switch if it is optional and its choice of type if it has several. */
export function SettingsGroup({ title, path, schema, value, problems, onChange }: SettingProps & { title: string }) {
  const [beforeOff, setBeforeOff] = useState<unknown>();
  const variants = variantsOf(schema);
  const variant = variantFor(schema, value ?? beforeOff);
  const settings = isSettings(value) ? value : {};
  const on = isSettings(value) || !isOptional(schema);
  const Heading = path.length > 1 ? 'h4' : 'h3';

  function turn(wanted: boolean) {
    setBeforeOff(value);
    onChange(wanted ? startingValue(variant, beforeOff) : null);
  }

  function field([key, child]: [string, Schema]): ReactNode {
    const props = {
      path: [...path, key],
      schema: child,
      value: key in settings ? settings[key] : child.default,
      problems,
      onChange: (changed: unknown) => onChange({ ...settings, [key]: changed }),
    };
    if (variantsOf(child).length === 0) return <Setting key={key} {...props} />;
    return path.length > 0 && <SettingsGroup key={key} title={labelOf(key)} {...props} />;
  }

  return (
    <section className="settings-group" aria-label={title}>
      <header className="setting">
        <div>
          <Heading>{title}</Heading>
          <p className="muted">{schema.description}</p>
        </div>
        {isOptional(schema) && (
          <Checkbox aria-label={`Use ${title.toLowerCase()}`} checked={on} onChange={(e) => turn(e.target.checked)}>
            {on ? 'On' : 'Off'}
          </Checkbox>
        )}
        <Messages problems={path.length > 0 ? problems.filter(({ key }) => key === path.join('.')) : []} />
      </header>
      {on && variants.length > 1 && (
        <div className="setting">
          <div>
            <label>Type</label>
            <p className="muted">{variant.properties?.type?.description}</p>
          </div>
          <Segmented
            label={`Type of ${title.toLowerCase()}`}
            value={typeOf(variant)!}
            options={variants.map((other) => ({ value: typeOf(other)!, label: typeOf(other)! }))}
            onChange={(type) => onChange(startingValue(variantFor(schema, { type }), value))}
          />
        </div>
      )}
      {on && fieldsOf(variant, settings).map(field)}
    </section>
  );
}
