// PLACEHOLDER
/** The exports of assembly/augment.ts. */
export interface AugmentKernels {}
