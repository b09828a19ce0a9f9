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

const compact = new Intl.NumberFormat('en-US', { notation: 'compact', maximumFractionDigits: 1 });

/** "950", "12.4k", "3.1M": for places too narrow for every digit. */
export function formatCompact(value: number): string {
  return compact.format(value).replace('K', 'k');
}

const audioNames: Record<string, string> = {
  features: 'Features only',
  ogg: 'Ogg',
  webm: 'WebM',
  matroska: 'Matroska',
  raw: 'Raw',
  opus: 'Opus',
  vorbis: 'Vorbis',
  pcm_alaw: 'A-law',
  pcm_mulaw: 'µ-law',
};

/** "WAV 16-bit" for `wav/pcm_s16le`, "Ogg Opus" for `ogg/opus`. Different encodings keep different names. */
export function formatEncoding(encoding: string): string {
  const nameOf = (part: string) => {
    const [, type, bits, order] = /^pcm_([suf])(\d+)([lb]e)?$/.exec(part) ?? [];
    if (!bits) return audioNames[part] ?? part.toUpperCase().replaceAll('_', ' ');
    return `${bits}-bit${type === 'f' ? ' float' : ''}${order === 'be' ? ' big-endian' : ''}`;
  };
  return encoding.split('/').map(nameOf).join(' ');
}
