import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { deviceChoices, deviceTitles, isGpu, type DeviceChoice } from '../../src/devices/names.ts';
import { api } from '../engine/client.ts';
import { Select } from '../ui/controls.tsx';
import { Callout } from '../ui/states.tsx';

interface DeviceFieldProps {
  label: string;
  value: DeviceChoice;
  onChange: (device: DeviceChoice) => void;
  /** Under the control, for a GPU. */
  children?: ReactNode;
}

export function DeviceField({ label, value, onChange, children }: DeviceFieldProps) {
  return (
    <div className="field">
      <span>{label}</span>
      <Select aria-label={label} value={value} onChange={({ target }) => onChange(target.value as DeviceChoice)}>
        {deviceChoices.map((device) => (
          <option key={device} value={device}>
            {deviceTitles[device]}
          </option>
        ))}
      </Select>
      {value === 'auto' && <p className="note">A GPU only where it measures faster.</p>}
      {children}
    </div>
  );
}

/** What a GPU device runs on, or how to get it. */
export function GpuStatus({ device }: { device: DeviceChoice }) {
  const { data, error } = useQuery({
    queryKey: ['probeGpu', device],
    queryFn: () => (isGpu(device) ? api('probeGpu', { device }) : null),
    // One that was missing may have been set up since.
    staleTime: ({ state }) => (state.data?.available ? Infinity : 0),
  });
  if (!isGpu(device)) return null;
  if (error || data?.available === false) return <Callout tone="danger">{error?.message ?? data?.detail}</Callout>;
  return (
    <p className="note" role="status">
      {data ? `${data.detail}.` : 'Looking for it…'}
    </p>
  );
}
