import { formatNumber } from '../units.ts';
import type { Fix } from './schema.ts';

/** What a fix does, in a few words. */
export function describeFix(fix: Fix): string {
  switch (fix.kind) {
    case 'replace': {
      const find = fix.regex ? `/${fix.find}/` : `"${fix.find}"`;
      return fix.with === '' ? `Remove ${find}` : `Replace ${find} with "${fix.with}"`;
    }
    case 'case':
      return `Change to ${fix.to} case`;
    case 'unicode':
      return `Change to Unicode ${fix.form}`;
    case 'punctuation':
      return fix.mode === 'remove' ? 'Remove punctuation' : 'Simplify punctuation';
    case 'map':
      return `Map ${fix.pairs
        .slice(0, 3)
        .map(([from, to]) => `"${from}" to "${to}"`)
        .join(', ')}${fix.pairs.length > 3 ? ' and more' : ''}`;
    case 'remove-invisible':
      return 'Remove invisible characters';
    case 'look-alikes':
      return 'Replace look-alike letters';
    case 'remove-markup':
      return 'Remove markup';
    case 'trim-silence':
      return `Trim silence to ${fix.keepSeconds} s`;
    case 'loudness':
      return `Normalise loudness to ${fix.targetLufs === null ? 'the median' : `${formatNumber(fix.targetLufs)} LUFS`}`;
    case 'remove-offset':
      return 'Remove DC offset';
    case 'channel':
      return (
        { mix: 'Mix the channels', loudest: 'Pick the loudest channel' }[fix.channel] ?? `Pick channel ${fix.channel}`
      );
    case 'real-duration':
      return 'Take the real duration';
    case 'reset-audio':
      return 'Reset the audio';
    case 'set':
      return fix.value?.trim() ? `Set ${fix.field} to "${fix.value.trim()}"` : `Clear ${fix.field}`;
    case 'exclude':
      return 'Exclude';
    case 'include':
      return 'Include';
    case 'keep-one':
      return 'Keep one of each duplicate';
    case 'accept-drafts':
      return 'Accept drafts';
    case 'accept':
      return `Accept ${fix.code}`;
    case 'reopen':
      return `Reopen ${fix.code}`;
    case 'splits':
      return `Make splits with ${formatNumber(fix.devHours)} h of dev and ${formatNumber(fix.testHours)} h of test`;
  }
}
