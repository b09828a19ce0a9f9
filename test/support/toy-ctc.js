// A CTC model small enough to build in a test. Its "speech" holds a symbol's id as the level of each 20 ms.
import { join } from 'node:path';
import { readAlphabet } from '../../src/align/alphabet.ts';
import { OnnxGraph } from '../../src/align/convert/onnx-graph.ts';
import { wav, writeFile } from './fixtures.js';

const ENGLISH = "ABCDEFGHIJKLMNOPQRSTUVWXYZ'";
const FRAME_SAMPLES = 320;
/** How much less likely, in nats, every symbol is than the one that is spoken. */
const MARGIN = 16;

const vocabularyOf = (letters) => Object.fromEntries(['<pad>', '<unk>', '|', ...letters].map((each, id) => [each, id]));
export const alphabetOf = (letters = ENGLISH) => readAlphabet(vocabularyOf(letters), 0, 'toy');

/** An id for each frame: every letter is followed by two blanks, and "_" is a pause. */
function framesOf(spoken, letters) {
  const vocabulary = vocabularyOf(letters);
  const idOf = (each) => (each === '_' ? 0 : (vocabulary[each] ?? vocabulary[each.toUpperCase()]));
  return [0, 0, 0, 0, 0, ...[...spoken.replaceAll(' ', '|')].flatMap((each) => [idOf(each), 0, 0])];
}

export function emissionsOf(spoken, letters = ENGLISH) {
  const [ids, width] = [framesOf(spoken, letters), [...letters].length + 3];
  const values = new Float32Array(ids.length * width).fill(-MARGIN);
  ids.forEach((id, frame) => (values[frame * width + id] = 0));
  return { frames: ids.length, width, frameSeconds: 0.02, values };
}

export function toySpeech(spoken) {
  const ids = framesOf(spoken, ENGLISH);
  return wav(ids.length * FRAME_SAMPLES, { sample: (n) => ids[Math.floor(n / FRAME_SAMPLES)] * 512 });
}

export function writeToyModel(folder, margin = MARGIN) {
  const graph = new OnnxGraph();
  const width = ENGLISH.length + 3;
  const samples = graph.reshape(graph.input('input_values', [1, 'samples']), [1, 1, -1]);
  const levels = graph.op('AveragePool', [samples], { kernel_shape: [FRAME_SAMPLES], strides: [FRAME_SAMPLES] });
  const ids = graph.op('Mul', [graph.reshape(levels, [1, -1, 1]), graph.scalar(64)]);
  const gaps = graph.op('Abs', [graph.op('Sub', [ids, graph.constant(Float32Array.from(Array(width).keys()))])]);
  const logits = graph.op('Mul', [graph.op('Min', [gaps, graph.scalar(1)]), graph.scalar(-margin)]);
  writeFile(
    join(folder, 'onnx/model_quantized.onnx'),
    Buffer.concat(graph.finish(logits, 'logits', [1, 'frames', width])),
  );
  writeFile(join(folder, 'vocab.json'), JSON.stringify(vocabularyOf(ENGLISH)));
  writeFile(join(folder, 'preprocessor_config.json'), '{"do_normalize": false}');
  return folder;
}
