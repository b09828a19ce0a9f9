import type { CSSProperties } from 'react';

interface SliderProps {
  label: string;
  value: number;
  bounds: [least: number, most: number, step: number];
  /** The part of the track to colour. Without it, from the start to the value. */
  band?: [from: number, to: number];
  valueText?: string;
  onChange: (value: number) => void;
}

export function Slider({ label, value, bounds: [least, most, step], band, valueText, onChange }: SliderProps) {
  const [from, to] = (band ?? [least, value]).map((edge) => Math.max(0, Math.min(1, (edge - least) / (most - least))));
  return (
    <input
      type="range"
      className="chain-slider"
      aria-label={label}
      aria-valuetext={valueText}
      style={{ '--from': from, '--to': to } as CSSProperties}
      min={least}
      max={most}
      step={step}
      value={value}
      onChange={({ target }) => onChange(target.valueAsNumber)}
    />
  );
}
