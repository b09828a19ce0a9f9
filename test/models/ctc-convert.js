// The work of ctc.js, apart from it because it imports the engine's TypeScript.
import { copyFileSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { convertModel } from '../../src/align/convert/wav2vec2.ts';
import { JobBoard } from '../../src/jobs/job-board.ts';
import { downloadModel, offerModel } from '../../src/models/download.ts';
import { modelKinds } from '../../src/models/kinds.ts';
import { findModel } from '../../src/models/model.ts';

export async function convertInto(folder) {
  const kind = modelKinds.ctc;
  if (!findModel(kind, kind.hubName)) await downloadModel(new JobBoard(), kind, await offerModel(kind, kind.hubName));
  const { weights } = findModel(kind, kind.hubName);
  for (const name of ['vocab.json', ...kind.extras]) copyFileSync(join(dirname(weights), name), join(folder, name));
  const config = JSON.parse(readFileSync(join(folder, 'config.json'), 'utf8'));
  convertModel({ weights, config, precision: 'float32', target: join(folder, 'onnx/model.onnx') });
  convertModel({ weights, config, precision: 'int8', target: join(folder, 'onnx/model_quantized.onnx') });
}
