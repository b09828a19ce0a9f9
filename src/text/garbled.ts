// Mojibake: UTF-8 that was read a byte at a time, in a Windows code page or in Latin-1.
import { rangeOfMatch, type Range } from './code-points.ts';

const span = (first: number, count: number) =>
  String.fromCharCode(...Array.from({ length: count }, (_, index) => first + index));

/** The characters of the bytes from 0x80 up. */
const western = `€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ${span(0xa0, 96)}`;
const cyrillic = `ЂЃ‚ѓ„…†‡€‰Љ‹ЊЌЋЏђ‘’“”•–—\x98™љ›њќћџ\xa0ЎўЈ¤Ґ¦§Ё©Є«¬\xad®Ї°±Ііґµ¶·ё№є»јЅѕї${span(0x410, 64)}`;
const tail = `[${western.slice(0, 64)}\x80-\x9f]`;

/** Mojibake holds one of these, and lost text a replacement character or half of a surrogate pair. */
export const GARBLED_SIGN = String.raw`[Â-ôРС\ufffd\p{Cs}]`;

const pages = [
  { characters: western, pattern: new RegExp(`(?:[Â-ß]${tail}|[à-ï]${tail}{2}|[ð-ô]${tail}{3})+`, 'g') },
  { characters: cyrillic, pattern: new RegExp(`(?:[РС][${cyrillic.slice(0, 64)}]){3,}`, 'g') },
];

/** One sequence alone can be honest text, as in „Fuß“, «été…» or ”PÅ”. These are the ones that seldom are. */
const telling = /^(?:[ÂÃ][^”»’…]|[ÄÅ][^”»’…“–—\xa0]|â[€‚„ˆ™]|á[º»]|ï[»¿]|ðŸ|[ã-í][^\xa0…»”’][^])/;

export interface Mojibake extends Range {
  found: string;
  meant: string;
}

export function findMojibake(text: string): Mojibake[] {
  return pages.flatMap(({ characters, pattern }) => {
    if (text.search(pattern) < 0) return [];
    const runs = Array.from(text.matchAll(pattern), (match) => {
      const bytes = Array.from(match[0], (each) =>
        each <= '\x9f' ? each.charCodeAt(0) : 0x80 + characters.indexOf(each),
      );
      return { ...rangeOfMatch(match), found: match[0], meant: Buffer.from(bytes).toString() };
    }).filter(({ meant }) => !meant.includes('\ufffd'));
    // Where one run is certain, the whole text went the same way.
    return runs.some(({ found, meant }) => meant.length > 1 || telling.test(found)) ? runs : [];
  });
}
