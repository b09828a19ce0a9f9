/** The pieces of a vocabulary by UTF-16 unit, for finding those that start at a place in a text. */
export class PieceTrie {
  /** Of the piece that ends here, or −1. */
  id = -1;
  private readonly children = new Map<number, PieceTrie>();

  /** Of two equal pieces, the later wins. */
  static of(pieces: Iterable<readonly [piece: string, id: number]>): PieceTrie {
    const root = new PieceTrie();
    for (const [piece, id] of pieces) {
      let node = root;
      for (let index = 0; index < piece.length; index++) {
        const unit = piece.charCodeAt(index);
        if (!node.children.has(unit)) node.children.set(unit, new PieceTrie());
        node = node.children.get(unit)!;
      }
      node.id = id;
    }
    return root;
  }

  child(unit: number): PieceTrie | undefined {
    return this.children.get(unit);
  }

  /** The longest piece that starts at `start`. */
  longest(text: string, start: number): { id: number; end: number } | null {
    let found = null;
    let node = this.child(text.charCodeAt(start));
    for (let end = start + 1; node; node = node.child(text.charCodeAt(end++))) {
      if (node.id >= 0) found = { id: node.id, end };
    }
    return found;
  }
}

/** Where the code point at `start` ends. */
export function characterEnd(text: string, start: number): number {
  return start + (text.codePointAt(start)! > 0xffff ? 2 : 1);
}
