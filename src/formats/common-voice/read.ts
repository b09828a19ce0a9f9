// PLACEHOLDER
import type { Reader } from '../reader.ts';
export const commonVoice: Reader = { async *read() {} };
