import { Engine } from '../api/engine.ts';
import type { Runtime } from '../jobs/runtime.ts';
import { printJson, printLines, printNote } from './output.ts';
import { startWebHost } from './web-host.ts';
import { openOptions, type DatasetOptions } from './with-dataset.ts';

export async function serve(
  runtime: Runtime,
  paths: string[],
  options: DatasetOptions & { port?: number },
): Promise<number> {
  const engine = new Engine(runtime);
  try {
    if (paths.length > 0) await engine.open(paths, openOptions(options));
    const host = await startWebHost(engine, options.port ?? 0);
    const stopped = new Promise((resolve) => process.once('SIGINT', resolve).once('SIGTERM', resolve));
    await (options.json ? printJson({ url: host.url }) : printLines([host.url]));
    printNote('Open that address in a browser. Ctrl+C stops Earmark.');
    await stopped;
    host.close();
    return 0;
  } finally {
    await engine.shutDown();
  }
}
