// For test_error_rates.py. Reads pairs of a transcript and a prediction as JSON, and writes their error rates.
import { json } from 'node:stream/consumers';
import { errorRate } from '../../src/text/compare.ts';

json(process.stdin).then((pairs) => process.stdout.write(JSON.stringify(pairs.map((pair) => errorRate(...pair)))));
