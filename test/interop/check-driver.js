// For test_check.py. Reads a list of conversions as JSON, and makes them.
import { json } from 'node:stream/consumers';
import { convertModel } from '../../src/align/convert/wav2vec2.ts';

json(process.stdin).then((conversions) => conversions.forEach(convertModel));
