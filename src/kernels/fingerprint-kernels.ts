// PLACEHOLDER
/** The exports of assembly/fingerprint.ts. */
export interface FingerprintKernels {}
