// PLACEHOLDER
/** The exports of assembly/measure.ts. */
export interface MeasureKernels {}
