export const gpuNames = ['cuda', 'webgpu'] as const;
export const deviceChoices = ['auto', 'cpu', ...gpuNames] as const;

export type GpuName = (typeof gpuNames)[number];
export type DeviceName = 'cpu' | GpuName;
export type DeviceChoice = (typeof deviceChoices)[number];

export const isGpu = (device: DeviceChoice | undefined): device is GpuName => device === 'cuda' || device === 'webgpu';

/** What a GPU device runs on. */
export interface Adapter {
  name: string;
  /** The processor stands in for a GPU. */
  software: boolean;
}

export const deviceTitles: Record<DeviceChoice, string> = {
  auto: 'Automatic',
  cpu: 'CPU',
  cuda: 'CUDA',
  webgpu: 'WebGPU',
};

export function describeAdapter({ name, software }: Adapter): string {
  return software ? `${name}, which is software and not a GPU` : name;
}

/** Such as "CUDA (NVIDIA L4)". */
export function describeDevice({ device, adapter }: { device: DeviceName; adapter?: Adapter }): string {
  return adapter ? `${deviceTitles[device]} (${describeAdapter(adapter)})` : deviceTitles[device];
}
