import { access, constants, mkdir } from 'node:fs/promises';
import { cpus } from 'node:os';
import { probeGpu } from '../devices/gpu-workers.ts';
import { gpuNames } from '../devices/names.ts';
import { messageOf } from '../errors.ts';
import type { Runtime } from '../jobs/runtime.ts';
import { modelKinds } from '../models/kinds.ts';
import { findModel } from '../models/model.ts';
import { version } from '../version.ts';
import { printJson, printLines, table } from './output.ts';

interface Part {
  name: string;
  available: boolean;
  detail: string;
}

const check = (name: string, probe: () => Promise<string>): Promise<Part> =>
  probe().then(
    (detail) => ({ name, available: true, detail }),
    (error: unknown) => ({ name, available: false, detail: messageOf(error).split('\n')[0]! }),
  );

export async function doctor(runtime: Runtime, options: { json?: boolean }): Promise<number> {
  const gpus = Promise.all(gpuNames.map(async (name) => ({ name, ...(await probeGpu(name)) })));
  const parts = [
    await check('Catalogue', async () => {
      const database = await (await import('../project/rows/database.ts')).Database.open();
      const { found } = await database
        .one<{ found: string }>('SELECT version() AS found')
        .finally(() => database.close());
      return `DuckDB ${found}`;
    }),
    await check('Data folder', async () => {
      await mkdir(runtime.home, { recursive: true });
      await access(runtime.home, constants.W_OK);
      return runtime.home;
    }),
  ];
  const detectors = [
    await check('WebRTC', () => runtime.foreground.run('describeWebrtc', undefined)),
    await check('Silero', async () => {
      const files = findModel(modelKinds.silero, modelKinds.silero.hubName);
      const model = files?.model ?? 'the model is not downloaded (see "earmark model silero")';
      return `${await runtime.foreground.run('describeOnnx', undefined)}; ${model}`;
    }),
  ];
  // Asking a worker also shows that workers start.
  const decoders = await runtime.foreground
    .run('describeDecoders', undefined)
    .catch((error: unknown) => [{ name: 'Workers', available: false, detail: messageOf(error) }]);
  const devices: Part[] = [
    {
      name: 'cpu',
      available: decoders[0]!.available,
      detail: `WebAssembly SIMD, ${runtime.background.size} workers on ${cpus()[0]?.model ?? 'this processor'}`,
    },
    ...(await gpus),
  ];
  const versions = { earmark: version, node: process.versions.node, platform: `${process.platform} ${process.arch}` };

  const section = (title: string, rows: Part[]) => [
    '',
    title,
    ...table(rows.map((row) => [row.available ? '  ok' : '  no', row.name, row.detail])),
  ];
  if (options.json) await printJson({ versions, parts, decoders, detectors, devices });
  else {
    const heading = `Earmark ${version} on Node ${versions.node}, ${versions.platform}`;
    await printLines([
      heading,
      ...section('Parts', parts),
      ...section('Decoders', decoders),
      ...section('Speech detectors', detectors),
      ...section('Devices', devices),
    ]);
  }
  return [...parts, ...decoders, detectors[0]!, devices[0]!].every(({ available }) => available) ? 0 : 2;
}
