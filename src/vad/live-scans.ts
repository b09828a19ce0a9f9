import { EventEmitter, once } from 'node:events';
import { UserError } from '../errors.ts';
import { Pool } from '../jobs/pool.ts';
import type { Dataset } from '../project/dataset.ts';
import { blockCount, SCAN_JOB, scanBlocks, scanKey, type ScannedAudio } from './scanner.ts';
import type { ScanPlan } from './tasks.ts';

/** About 3 MB. */
const MOST_BLOCKS_AT_ONCE = 120;

/** A longer scan has two workers of its own, so that its memory does not grow with the cores and is given back at its end. */
const OWN_WORKERS_FROM_BLOCKS = 20;

interface LiveScan {
  key: string;
  blocks: Uint8Array[];
  failure?: Error;
  /** Emits 'change' for a new block, and for a failure. */
  events: EventEmitter;
  cancel?: () => void;
}

/** The scan that a window is watching arrive. Asking for another cancels it. */
export class LiveScans {
  private current: LiveScan | null = null;

  /** Waits for the block `fromBlock`, and gives it with those after it that are ready. */
  async read(dataset: Dataset, audio: ScannedAudio, plan: ScanPlan, fromBlock: number): Promise<Uint8Array> {
    if (fromBlock >= blockCount(audio)) throw new UserError('bad-request', 'The recording has no such block.');
    const key = scanKey(audio, plan);
    // A reader that starts from the top is trying again.
    if (this.current?.key !== key || (this.current.failure && fromBlock === 0)) this.start(dataset, audio, plan, key);
    const scan = this.current!;
    while (scan.blocks.length <= fromBlock) {
      if (scan.failure) throw scan.failure;
      await once(scan.events, 'change');
    }
    return Buffer.concat(scan.blocks.slice(fromBlock, fromBlock + MOST_BLOCKS_AT_ONCE));
  }

  private start(dataset: Dataset, audio: ScannedAudio, plan: ScanPlan, key: string): void {
    const { runtime } = dataset;
    this.current?.cancel?.();
    const scan: LiveScan = (this.current = { key, blocks: [], events: new EventEmitter() });
    dataset
      .run(...SCAN_JOB, async (job) => {
        scan.cancel = () => runtime.jobs.cancel(job.id);
        const pool =
          blockCount(audio) > OWN_WORKERS_FROM_BLOCKS ? new Pool(Math.min(2, runtime.background.size)) : undefined;
        try {
          for await (const block of scanBlocks(runtime, audio, plan, { signal: job.signal, isAlone: true, pool })) {
            job.progress(scan.blocks.push(block), blockCount(audio));
            scan.events.emit('change');
          }
        } finally {
          pool?.close();
        }
      })
      .catch((error: Error) => {
        scan.failure = error;
        scan.events.emit('change');
      });
  }
}
