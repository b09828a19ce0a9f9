// One export, one device. Its kind is in the settings, and so in every fingerprint; the card is in each shard's receipt.
import { fastestDevice, LEAST_SECONDS_PER_WORKER, type Workload } from '../devices/fastest.ts';
import { withGpuWorkers } from '../devices/gpu-workers.ts';
import { describeAdapter, gpuNames, type Adapter, type DeviceName } from '../devices/names.ts';
import { mayBePresent } from '../devices/presence.ts';
import { UserError } from '../errors.ts';
import type { Job } from '../jobs/job-board.ts';
import type { Pool } from '../jobs/pool.ts';
import { spanColumns, spanOf } from '../project/catalogue.ts';
import type { Dataset } from '../project/dataset.ts';
import { NOT_EXCLUDED } from '../project/filter.ts';
import type { ExportPlan } from './plan.ts';
import { storeOf, type ExportRequest } from './settings.ts';
import type { Receipt } from './staged-shard.ts';

/** As much as a worker takes at a time. */
const SAMPLE_SECONDS = 240;
const LONGEST_SAMPLE_SECONDS = 30;

export async function workloadOf(
  { catalogue }: Dataset,
  { recipe, filter }: Pick<ExportRequest, 'recipe' | 'filter'>,
): Promise<Workload> {
  const workload: Workload = { recipe, seconds: 0, spans: [], source: '' };
  const columns = [...spanColumns, 'duration', 'encoding', 'sampleRate', 'problemCode'] as const;
  let sampled = 0;
  for await (const clips of catalogue.scan(columns, [...filter, NOT_EXCLUDED])) {
    for (const clip of clips) {
      if (clip.problemCode || !clip.duration) continue;
      workload.seconds += clip.duration;
      if (sampled >= SAMPLE_SECONDS) continue;
      const span = spanOf(clip);
      const isLong = clip.duration > LONGEST_SAMPLE_SECONDS;
      workload.spans.push(isLong ? { ...span, durationSeconds: LONGEST_SAMPLE_SECONDS } : span);
      workload.source ||= `${clip.encoding} ${clip.sampleRate}`;
      sampled += Math.min(clip.duration, LONGEST_SAMPLE_SECONDS);
    }
  }
  return workload;
}

/** A GPU that is named is not opened here, so a cluster's export can be planned on a machine without one. */
export async function chooseDevice(dataset: Dataset, request: ExportRequest, { signal }: Job): Promise<DeviceName> {
  const { device = 'auto' } = request;
  if (device === 'cpu') return device;
  if (request.format === 'source' || storeOf(request) === 'audio') {
    // There is nothing for it to do, but a device that was asked for and is missing is never passed over in silence.
    if (device !== 'auto') await withGpuWorkers(device, { workers: 1, signal }, () => Promise.resolve());
    return 'cpu';
  }
  if (device !== 'auto') return device;
  const candidates = gpuNames.filter(mayBePresent);
  if (candidates.length === 0) return 'cpu';
  const { runtime } = dataset;
  const workload = await workloadOf(dataset, request);
  if (workload.seconds < LEAST_SECONDS_PER_WORKER * runtime.background.size) return 'cpu';
  return fastestDevice(runtime, candidates, workload, signal);
}

/** Runs `work` with `plan.gpu` open, if the plan has a GPU. It may be nested. Fails if the GPU is missing. */
export function withDevice<T>(plan: ExportPlan, pool: Pool, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  const { device } = plan.settings;
  if (!device || plan.gpu) return work();
  return withGpuWorkers(device, { workers: pool.size, signal }, (gpu) => {
    plan.gpu = gpu;
    return work().finally(() => delete plan.gpu);
  });
}

/** The card that computed all of these shards, or undefined for the CPU. */
export function onlyAdapter(receipts: Iterable<Receipt>): Adapter | undefined {
  const byName = new Map([...receipts].flatMap(({ adapter }) => (adapter ? [[adapter.name, adapter]] : [])));
  const adapters = [...byName.values()];
  if (adapters.length < 2) return adapters[0];
  throw new UserError(
    'refused',
    `The shards come from different GPUs (${adapters.map(describeAdapter).join('; ')}), whose last digits differ. ` +
      'Run every part again on one model of card, or choose the device cpu.',
  );
}
