import { characterEnd, PieceTrie } from '../piece-trie.ts';
import type { Model } from './model-file.ts';

/** The pieces that the model's trainer was told to keep whole. */
export function userDefinedPieces({ pieces }: Model): PieceTrie {
  return PieceTrie.of(pieces.filter(({ type }) => type === 'user-defined').map(({ text, id }) => [text, id]));
}

/**
 * A model's normalising rules: a u32 byte count, a Darts double-array trie over the UTF-8 of what is replaced, and
 * the replacements, each ended by a zero byte.
 */
class CharacterMap {
  private readonly units: Int32Array;
  private readonly replacements: Buffer;

  constructor(blob: Buffer) {
    const trieBytes = blob.length === 0 ? 0 : blob.readUInt32LE(0);
    this.units = Int32Array.from({ length: trieBytes / 4 }, (_, index) => blob.readInt32LE(4 + 4 * index));
    this.replacements = blob.subarray(4 + trieBytes);
  }

  /** The longest rule that applies at `start`. */
  longest(text: string, start: number): { replacement: string; end: number } | null {
    if (this.units.length === 0) return null;
    let leaf = -1;
    let leafEnd = 0;
    for (let node = 0, end = start; end < text.length;) {
      node = this.follow(node, text.codePointAt(end)!);
      if (node < 0) break;
      end = characterEnd(text, end);
      if (this.units[node]! & 0x100) [leaf, leafEnd] = [this.childrenOf(node), end];
    }
    if (leaf < 0) return null;
    const from = this.units[leaf]! & 0x7fffffff;
    return { replacement: this.replacements.toString('utf8', from, this.replacements.indexOf(0, from)), end: leafEnd };
  }

  private childrenOf(node: number): number {
    const unit = this.units[node]!;
    return node ^ ((unit >>> 10) << ((unit & 0x200) >>> 6));
  }

  private step(node: number, byte: number): number {
    const child = this.childrenOf(node) ^ byte;
    return child < this.units.length && (this.units[child]! & 0x800000ff) === byte ? child : -1;
  }

  /** Follows the UTF-8 bytes of a code point; −1 where no rule goes on with them. */
  private follow(node: number, code: number): number {
    if (code < 0x80) return this.step(node, code);
    let trailing = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    node = this.step(node, ((0xff80 >> trailing) & 0xff) | (code >> (6 * trailing)));
    while (node >= 0 && trailing-- > 0) node = this.step(node, 0x80 | ((code >> (6 * trailing)) & 0x3f));
    return node;
  }
}

/** The model's own normalising, which comes after the recipe's: usually NFKC, then the marking of spaces. */
export function createPreparer(model: Model): (text: string) => string {
  const { addedSpace, removesExtraSpaces, space } = model;
  const map = new CharacterMap(model.characterMap);
  const kept = userDefinedPieces(model);

  function applyRules(text: string): string {
    let result = '';
    let copied = 0;
    let afterSpace = true;
    for (let start = 0, end; start < text.length; start = end) {
      const whole = kept.longest(text, start);
      const rule = whole ? null : map.longest(text, start);
      end = (whole ?? rule)?.end ?? characterEnd(text, start);
      const dropsSpaces: boolean = removesExtraSpaces && afterSpace;
      if (rule || (dropsSpaces && text[start] === ' ')) {
        let part = rule?.replacement ?? text.slice(start, end);
        if (dropsSpaces) part = part.replace(/^ +/, '');
        if (part) afterSpace = part.endsWith(' ');
        result += text.slice(copied, start) + part;
        copied = end;
      } else {
        afterSpace = text[end - 1] === ' ';
      }
    }
    return result + text.slice(copied);
  }

  function isOnlySpaces(text: string): boolean {
    for (let start = 0; start < text.length;) {
      const rule = map.longest(text, start);
      if (!removesExtraSpaces || (rule?.replacement ?? text[start]) !== ' ') return false;
      start = rule?.end ?? start + 1;
    }
    return true;
  }

  return (text) => {
    if (isOnlySpaces(text)) return '';
    let marked = ((addedSpace === 'before' ? ' ' : '') + applyRules(text)).replaceAll(' ', space);
    while (removesExtraSpaces && marked.endsWith(space)) marked = marked.slice(0, -1);
    return addedSpace === 'after' ? marked + space : marked;
  };
}
