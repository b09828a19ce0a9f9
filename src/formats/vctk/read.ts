// PLACEHOLDER
import type { Reader } from '../reader.ts';
export const vctk: Reader = { async *read() {} };
