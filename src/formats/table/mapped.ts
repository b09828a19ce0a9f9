// PLACEHOLDER
import type { Reader } from '../reader.ts';
export const mappedTable: Reader = { async *read() {} };
