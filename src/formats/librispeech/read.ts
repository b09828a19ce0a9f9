// PLACEHOLDER
import type { Reader } from '../reader.ts';
export const librispeech: Reader = { async *read() {} };
export const libritts: Reader = { async *read() {} };
