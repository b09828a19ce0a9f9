// Runs a detector over a recording in the workers, and caches what it finds.
import { createHash, randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { canSeek } from '../audio/containers.ts';
import { AudioError } from '../audio/errors.ts';
import { UserError } from '../errors.ts';
import { CRASH_MESSAGE } from '../jobs/in-order.ts';
import type { Pool } from '../jobs/pool.ts';
import type { Runtime } from '../jobs/runtime.ts';
import { WorkerCrash } from '../jobs/worker-process.ts';
import { modelKinds } from '../models/kinds.ts';
import { findModel } from '../models/model.ts';
import { readChecked, writeChecked } from '../project/checked-files.ts';
import { stampOf } from '../project/stamp.ts';
import { BLOCK_SECONDS, blockBytes, Scan } from './scan.ts';
import type { SplitSettings, Vad } from './settings.ts';
import type { BlockOrder, ScanPlan } from './tasks.ts';

/** The number in the name changes whenever a scan would give another result. */
const CACHE_FOLDER = 'cache/speech-2';
/** More would only wait for the detector, and each takes memory. */
const MOST_DECODERS = 3;

/** The title and unit of a scan's job. */
export const SCAN_JOB = ['Finding speech', 'minutes'] as const;

export interface ScannedAudio {
  path: string;
  channel: number | null;
  seconds: number;
  /** As measured, such as "ogg/opus". */
  encoding: string;
}

export interface DetectorChoice {
  vad: Vad;
  /** For Silero: a name on the hub, or a folder. Null is the usual one. */
  model: string | null;
}

interface ScanOptions {
  signal: AbortSignal;
  /** Whether it may use several workers. */
  isAlone: boolean;
  /** In place of the runtime's. */
  pool?: Pool;
}

/** The window's scan has a picture and all of WebRTC's modes, so that no setting needs another. */
export function windowPlan({ vad, model }: DetectorChoice): ScanPlan {
  if (vad === 'webrtc') return { vad, modes: [0, 1, 2, 3], hasPicture: true };
  const source = model ?? modelKinds.silero.hubName;
  const files = findModel(modelKinds.silero, source);
  if (files) return { vad, modelFile: files.model, hasPicture: true };
  const command = `earmark model silero${model ? ` --from ${model}` : ''}`;
  throw new UserError(
    'refused',
    `${source} has not been downloaded. "${command}" shows its size, and with --download fetches it. Or name a folder that holds it, with --model.`,
  );
}

/** The window's plan, and one with no more than these settings need. */
export function scanPlans(choice: DetectorChoice, { aggressiveness }: SplitSettings) {
  const window = windowPlan(choice);
  return {
    window,
    lean: { ...window, ...(window.vad === 'webrtc' && { modes: [aggressiveness] }), hasPicture: false },
  };
}

/** It changes when the audio or the model does. */
export function scanKey({ path, channel }: ScannedAudio, plan: ScanPlan): string {
  const parts = [path, stampOf(path), channel, plan, plan.vad === 'silero' && stampOf(plan.modelFile)];
  return createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 32);
}

export const blockCount = ({ seconds }: ScannedAudio) => Math.ceil(seconds / BLOCK_SECONDS);

/** Null for a recording that is scanned faster than a file is written. */
function cacheFile(home: string, audio: ScannedAudio, plan: ScanPlan): string | null {
  return blockCount(audio) > 1 ? join(home, CACHE_FOLDER, scanKey(audio, plan)) : null;
}

async function readCache(file: string | null, audio: ScannedAudio, plan: ScanPlan): Promise<Uint8Array | null> {
  const bytes = file ? await readChecked(file).catch(() => null) : null;
  return bytes?.length === blockCount(audio) * blockBytes(plan) ? bytes : null;
}

async function* runDetector(pool: Pool, audio: ScannedAudio, plan: ScanPlan, { signal, isAlone }: ScanOptions) {
  const [id, count] = [randomUUID(), blockCount(audio)];
  const orderOf = (index: number): BlockOrder => {
    const durationSeconds = index === count - 1 ? null : BLOCK_SECONDS;
    const span = { path: audio.path, channel: audio.channel, startSeconds: index * BLOCK_SECONDS, durationSeconds };
    return { key: `${id} ${index}`, span, plan };
  };
  const readsAhead = isAlone && pool.size > 1 && count > 1 && canSeek(audio.encoding);
  // A failure to read ahead shows when the block's turn comes.
  const hold = (index: number) =>
    readsAhead && index < count ? pool.runAndKeepWorker('holdBlock', orderOf(index)).catch(() => null) : null;
  const ahead = Array.from({ length: MOST_DECODERS }, (_, index) => hold(index));
  let state: Uint8Array | null = null;
  for (let index = 0; index < count; index++) {
    signal.throwIfAborted();
    const order: BlockOrder & { state: Uint8Array | null } = { ...orderOf(index), state };
    const holder = (await ahead.shift())?.worker;
    const scanning = (holder ?? pool).run('scanBlock', order);
    ahead.push(hold(index + MOST_DECODERS));
    const result = await scanning
      .catch((error: unknown) =>
        error instanceof WorkerCrash ? pool.run('scanBlock', order) : Promise.reject(error as Error),
      )
      .catch((error: unknown) => {
        throw error instanceof WorkerCrash ? new AudioError('undecodable', CRASH_MESSAGE) : error;
      });
    state = result.state;
    yield result.block;
  }
}

/** Yields a recording's blocks in order, from the cache if they are there. */
export async function* scanBlocks(runtime: Runtime, audio: ScannedAudio, plan: ScanPlan, options: ScanOptions) {
  const file = cacheFile(runtime.home, audio, plan);
  const cached = await readCache(file, audio, plan);
  const blocks: Uint8Array[] = [];
  if (cached) {
    for (let at = 0; at < cached.length; at += blockBytes(plan)) yield cached.subarray(at, at + blockBytes(plan));
    return;
  }
  for await (const block of runDetector(options.pool ?? runtime.background, audio, plan, options)) {
    blocks.push(block);
    yield block;
  }
  if (file) await writeChecked(file, Buffer.concat(blocks));
}

/** The window's scan if it has made one, and otherwise a lean one. `onSeconds` is told of each block. */
export async function scanRecording(
  runtime: Runtime,
  audio: ScannedAudio,
  plans: { window: ScanPlan; lean: ScanPlan },
  options: ScanOptions & { onSeconds(seconds: number): void },
): Promise<Scan> {
  const cached = await readCache(cacheFile(runtime.home, audio, plans.window), audio, plans.window);
  const scan = new Scan(cached ? plans.window : plans.lean, audio.seconds);
  for await (const bytes of cached ? [cached] : scanBlocks(runtime, audio, plans.lean, options)) {
    const before = scan.scannedSeconds;
    scan.append(bytes);
    options.onSeconds(scan.scannedSeconds - before);
  }
  return scan;
}
