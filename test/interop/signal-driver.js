// Prints the measures of each audio file as a line of JSON, for test_signal.py.
import { decodeMono } from '../../src/audio/decode.ts';
import { measureSignal } from '../../src/audit/signal/measures.ts';

async function main(paths) {
  for (const path of paths) {
    const span = { path, startSeconds: 0, durationSeconds: null };
    console.log(JSON.stringify(measureSignal(await decodeMono(span), span, null)));
  }
}

void main(process.argv.slice(2));
