/** The one rule for turning a time into a sample count: nearest, with halves rounded up, as Lhotse does. */
export function secondsToSamples(seconds: number, sampleRateHz: number): number {
  return Math.round(seconds * sampleRateHz);
}

/** A length of time in the unit that suits its size: "3.20 s", "4 min 05 s", "12.4 h". */
export function formatDuration(seconds: number): string {
  if (seconds < 60) return `${seconds.toFixed(seconds < 10 ? 2 : 1)} s`;
  const whole = Math.round(seconds);
  if (whole < 3600) return `${Math.floor(whole / 60)} min ${String(whole % 60).padStart(2, '0')} s`;
  const hours = seconds / 3600;
  return `${hours < 999.5 ? hours.toFixed(hours < 10 ? 2 : 1) : formatNumber(Math.round(hours))} h`;
}

/** Decimal units: 1 MB is a million bytes. */
export function formatBytes(bytes: number): string {
  const units = ['B', 'kB', 'MB', 'GB', 'TB'];
  const step = Math.min(units.length - 1, Math.floor(Math.log10(Math.max(1, bytes)) / 3));
  return `${(bytes / 1000 ** step).toFixed(step === 0 ? 0 : 1)} ${units[step]}`;
}

/** With commas between thousands. Loading the locale's data would take longer than a small command does. */
export function formatNumber(value: number): string {
  return String(Number(value.toFixed(3))).replace(/(?<!\.\d*)\B(?=(\d{3})+(?!\d))/g, ',');
}

/** "1 clip", "1,200 clips". */
export function formatCount(count: number, noun: string, plural = `${noun}s`): string {
  return `${formatNumber(count)} ${count === 1 ? noun : plural}`;
}

/** A share from 0 to 1 as "12.5%". */
export function formatShare(share: number): string {
  return `${(share * 100).toFixed(1)}%`;
}
