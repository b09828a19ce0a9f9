// Prints the fingerprint of each audio file in hexadecimal, for test_fingerprint.py.
import { decodeMono } from '../../src/audio/decode.ts';
import { fingerprintOf } from '../../src/audit/duplicates/fingerprint.ts';

async function main(paths) {
  for (const path of paths) {
    const { samples, sampleRateHz } = await decodeMono({ path, startSeconds: 0, durationSeconds: null, channel: null });
    console.log(Buffer.from(fingerprintOf(samples, sampleRateHz)).toString('hex'));
  }
}

void main(process.argv.slice(2));
