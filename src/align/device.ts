import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { Pool } from '../jobs/pool.ts';
import type { Runtime } from '../jobs/runtime.ts';
import type { CtcModel } from './model.ts';

/** One decodes and scores while the other has the GPU. */
export const GPU_WORKERS = 2;

/** In a worker of its own, which a driver may crash. Infinite if the model does not run. */
async function millisecondsOf(model: Promise<CtcModel>): Promise<number> {
  const pool = new Pool(1);
  try {
    return await pool.run('timeModel', await model);
  } catch {
    return Infinity;
  } finally {
    pool.close();
  }
}

/**
 * A laptop's GPU may be slower than its cores together, or lack an operator, so the two are timed once for each model.
 * How many cores the GPU is worth is kept beside `stem`. EARMARK_PROVIDER names a provider instead.
 */
export async function onFastestDevice(
  { background }: Runtime,
  stem: string,
  modelOn: (provider: string) => Promise<CtcModel>,
): Promise<CtcModel> {
  if (process.env.EARMARK_PROVIDER) return modelOn(process.env.EARMARK_PROVIDER);
  const gpu = await background.run('findProvider', null).catch(() => 'cpu');
  if (gpu === 'cpu') return modelOn('cpu');
  const file = `${stem}-${gpu}.txt`;
  let speedUp = Number(await readFile(file, 'utf8').catch(() => ''));
  if (!speedUp) {
    speedUp = (await millisecondsOf(modelOn('cpu'))) / (await millisecondsOf(modelOn(gpu)));
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, String(speedUp));
  }
  return modelOn(speedUp > background.size ? gpu : 'cpu');
}
