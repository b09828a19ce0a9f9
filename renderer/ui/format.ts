/** "16 kHz", "22.05 kHz". */
export const formatRate = (hz: number) => `${hz / 1000} kHz`;

export function formatChannels(count: number): string {
  return ['mono', 'stereo'][count - 1] ?? `${count} channels`;
}

/** With a real minus sign, which is as wide as a digit, and never a negative zero. */
export function formatSigned(value: number, decimals: number): string {
  const digits = Math.abs(value).toFixed(decimals);
  return value < 0 && Number(digits) !== 0 ? `−${digits}` : digits;
}

/** "950", "12.4k", "3.1M": for places too narrow for every digit. */
export function formatCompact(value: number): string {
  return value.toLocaleString('en-US', { notation: 'compact', maximumFractionDigits: 1 }).replace('K', 'k');
}
