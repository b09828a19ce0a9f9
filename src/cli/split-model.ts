import type { Runtime } from '../jobs/runtime.ts';
import { downloadModel, offerModel } from '../models/download.ts';
import { modelKinds, type ModelKindName } from '../models/kinds.ts';
import { findModel, type ModelKind } from '../models/model.ts';
import { formatBytes } from '../units.ts';
import { printable, printJson, printLines, printNote, showProgress } from './output.ts';

interface ModelOptions {
  from?: string;
  download?: boolean;
  json?: boolean;
}

export async function model({ jobs }: Runtime, name: ModelKindName, options: ModelOptions): Promise<number> {
  const kind: ModelKind = modelKinds[name];
  const source = options.from ?? kind.hubName;
  const offer = findModel(kind, source) ? null : await offerModel(kind, source);
  const size = offer && `${source} is ${formatBytes(offer.bytes)}, from ${offer.hubUrl}.`;
  if (offer && options.download) {
    printNote(`${size} Downloading it to ${offer.folder}`);
    const cancel = () => jobs.cancelAll();
    process.once('SIGINT', cancel).once('SIGTERM', cancel);
    await downloadModel(jobs, kind, offer).finally(showProgress(jobs));
  }
  const files = findModel(kind, source);
  const line = files
    ? `${kind.title.replace(/^a /, 'The ')} is ready: ${[...new Set(Object.values(files))].join(', ')}`
    : `${size} Add --download to fetch it.`;
  await (options.json ? printJson({ source, files, bytes: offer?.bytes ?? null }) : printLines([printable(line)]));
  return 0;
}
