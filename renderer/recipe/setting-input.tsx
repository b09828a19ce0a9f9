import type { AriaAttributes } from 'react';
import { ParsedInput, Select } from '../ui/controls.tsx';
import { choicesOf, formatValue, isOptional, isSwitch, parseValue, type Schema } from './schema.ts';

interface SettingInputProps extends AriaAttributes {
  id?: string;
  schema: Schema;
  value: unknown;
  onChange: (value: unknown) => void;
}

/** The control that suits one setting's schema. */
export function SettingInput({ schema, value, onChange, ...rest }: SettingInputProps) {
  if (isSwitch(schema)) {
    return <input type="checkbox" checked={value === true} onChange={(e) => onChange(e.target.checked)} {...rest} />;
  }
  const text = formatValue(value);
  const choices = choicesOf(schema);
  if (choices) {
    return (
      <Select value={text} onChange={(event) => onChange(event.target.value || null)} {...rest}>
        {isOptional(schema) && <option value="">Not set</option>}
        {text !== '' && !choices.includes(text) && <option disabled>{text}</option>}
        {choices.map((choice) => (
          <option key={choice}>{choice}</option>
        ))}
      </Select>
    );
  }
  return (
    <ParsedInput
      text={text}
      placeholder={isOptional(schema) ? 'Not set' : undefined}
      parse={(typed) => parseValue(schema, typed)}
      onChange={onChange}
      {...rest}
    />
  );
}
