import { tidySpaces } from './whitespace.ts';

/** Every kind of markup holds one of these. */
export const MARKUP_SIGN = String.raw`[<\[{(*&\\♪♫［【（]`;

/** Round brackets usually hold spoken words, so they count only around these. */
const events =
  String.raw`laugh(?:s|ter|ing)?|cough(?:s|ing)?|sigh(?:s|ing)?|breath(?:s|ing)?|applause|music|noise|silence|pause|` +
  String.raw`beep|inaudible|unintelligible|crosstalk|rires?|risas|risate|lachen|musique|música|musik|смех|музыка|` +
  String.raw`аплодисменты|笑|笑い|笑声|拍手|掌声|音楽|音乐|웃음|박수|음악|ضحك|موسيقى|خنده|צחוק|हँसी|संगीत|หัวเราะ`;

const entities: Record<string, string> = {
  ...{ amp: '&', lt: '<', gt: '>', quot: '"', apos: "'", nbsp: ' ', hellip: '…', ndash: '–', mdash: '—' },
  ...{ lsquo: '‘', rsquo: '’', ldquo: '“', rdquo: '”', laquo: '«', raquo: '»' },
};

/** Tags, notes in brackets, entities, and escapes left over from subtitles or JSON. */
export const markupPattern = new RegExp(
  [
    String.raw`(?<!<)<\/?[\p{L}!#|][^<>]{0,200}>`,
    String.raw`\[\[[^\[\]]{0,200}\]\]|\[[^\[\]]{0,200}\]|［[^［］]{0,200}］|【[^【】]{0,200}】`,
    String.raw`\{\{[^{}]{0,200}\}\}|\{[^{}]{0,200}\}`,
    String.raw`[(（] ?(?:${events}) ?[)）]|\*(?:${events})\*|\(\( *\)\)|[♪♫]+`,
    String.raw`&(?:[a-z]{2,8}|#\d{1,7}|#x[\da-f]{1,6});`,
    String.raw`\\u[\da-f]{4}|\\[nrt]`,
  ].join('|'),
  'giu',
);

/** These style part of a line, and may stand in the middle of a word. */
const styleTag = /^(?:<\/?(?:[biu]|em|strong|span|font|sub|sup)(?: [^>]*)?>|\{\\.*\})$/i;
const unspaced = /[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\uff01-\uff1f]/u;

/** What an entity or an escape stands for. An entity that is not known here is left as it is. */
function decode(markup: string): string {
  const [, hex, decimal] = /^(?:(?:&#x|\\u)([\da-f]+)|&#(\d+))/i.exec(markup) ?? [];
  const code = hex ? parseInt(hex, 16) : Number(decimal);
  if (code > 0 && code <= 0x10ffff) return String.fromCodePoint(code);
  const name = markup.slice(1, -1).toLowerCase();
  return markup.startsWith('\\') ? ' ' : Object.hasOwn(entities, name) ? entities[name]! : markup;
}

/** Stands where markup was until the spaces around it are settled. Unicode keeps it for such uses. */
const GAP = '\uffff';

export function removeMarkup(text: string): string {
  const marked = text.replace(markupPattern, (markup) =>
    /^[&\\]/.test(markup) ? decode(markup) : styleTag.test(markup) ? '' : GAP,
  );
  if (marked === text) return text;
  const closed = tidySpaces(marked).replace(/ ?\uffff[ \uffff]*/g, (gap, at: number, whole: string) => {
    const [before, after] = [whole.charAt(at - 1), whole.charAt(at + gap.length)];
    if (gap.endsWith(GAP) && /[,.;:!?)،؟]/.test(after)) return '';
    return !gap.includes(' ') && unspaced.test(before + after) ? '' : ' ';
  });
  return tidySpaces(closed);
}
