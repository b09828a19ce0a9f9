// PLACEHOLDER
/** `samples` are mono, at the file's own rate, in kernel memory, and are left as they are. The result is a copy. */
export function fingerprintOf(samples: Float32Array, sampleRateHz: number): Uint8Array {
  void [samples, sampleRateHz];
  return new Uint8Array();
}
