// A worker process is stopped without notice, so it keeps its code as soon as it has loaded.
import { runBundle } from './run-bundle.ts';

runBundle('worker.bundle.cjs', 'worker')();
