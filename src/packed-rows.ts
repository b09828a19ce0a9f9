// Millions of rows, held as columns outside the JavaScript heap. An object for each would take three times the memory,
// and the heap has a limit of its own.

/** Gives the value in a row. */
type Column = (row: number) => unknown;

export interface RowList<Row> {
  readonly length: number;
  at(index: number): Row;
}

export const placesIn = ({ length }: RowList<unknown>) => [...new Array<unknown>(length).keys()];

/** A column with no more values than this holds a byte for each row. */
const MOST_LISTED = 256;

/** Null if there are too many different values. */
function packFew(values: unknown[]): Column | null {
  const codeOf = new Map<unknown, number>();
  const codes = new Uint8Array(values.length);
  for (let row = 0; row < values.length; row++) {
    codes[row] = codeOf.get(values[row]) ?? codeOf.set(values[row], codeOf.size).size - 1;
    if (codeOf.size > MOST_LISTED) return null;
  }
  return listedColumn([...codeOf.keys()], codeOf.size > 1 ? codes : null);
}

// Each reader is made in a function of its own, since a closure would keep the unpacked values alive.
const listedColumn = (listed: unknown[], codes: Uint8Array | null): Column =>
  codes ? (row) => listed[codes[row]!] : () => listed[0];

const numberColumn =
  (numbers: Int32Array | Float64Array): Column =>
  (row) =>
    Number.isNaN(numbers[row]) ? null : numbers[row];

/** `ends` has where each row's bytes end, with its bits flipped for a null. */
const textColumn =
  (prefix: string, bytes: Buffer, ends: Int32Array): Column =>
  (row) => {
    const before = row > 0 ? ends[row - 1]! : 0;
    return ends[row]! < 0 ? null : prefix + bytes.toString('utf8', before < 0 ? ~before : before, ends[row]);
  };

function packNumbers(values: (number | null)[]): Column {
  const numbers = new (values.every((value) => value === (value! | 0)) ? Int32Array : Float64Array)(values.length);
  for (let row = 0; row < values.length; row++) numbers[row] = values[row] ?? NaN;
  return numberColumn(numbers);
}

const folderOf = (path: string) => path.slice(0, Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1);

/** Paths share their folder, which is kept once. */
function packTexts(values: (string | null)[]): Column {
  let prefix = folderOf(values.find((value) => value !== null)!);
  for (const value of values)
    while (value !== null && !value.startsWith(prefix)) prefix = folderOf(prefix.slice(0, -1));
  const rests = values.map((value) => value?.slice(prefix.length) ?? '');
  const ends = new Int32Array(values.length);
  for (let row = 0, end = 0; row < values.length; row++) {
    end += Buffer.byteLength(rests[row]!);
    ends[row] = values[row] === null ? ~end : end;
  }
  return textColumn(prefix, Buffer.from(rests.join('')), ends);
}

/** Some thousands of rows. Their values are numbers, well-formed strings, booleans or null. */
export class PackedBlock<Row extends object> {
  readonly length: number;
  readonly columns: Column[] = [];

  constructor(names: readonly (keyof Row)[], rows: Row[]) {
    this.length = rows.length;
    const unpacked: unknown[][] = [];
    for (const name of names) {
      const values = rows.map((row): unknown => row[name]);
      const twin = unpacked.findIndex((other) => other.every((value, row) => value === values[row]));
      const packMany = values.some((value) => typeof value === 'string') ? packTexts : packNumbers;
      this.columns.push(this.columns[twin] ?? packFew(values) ?? packMany(values as never[]));
      unpacked.push(values);
    }
  }
}

/** Packs rows that have these fields, and joins their blocks into a list. */
export function rowPacker<Row extends object>(names: readonly (keyof Row & string)[]) {
  /** It unpacks a field each time that it is read. Its fields are getters, so it cannot be spread or cloned. */
  class RowView {
    static {
      for (const [at, name] of names.entries()) {
        Object.defineProperty(this.prototype, name, {
          get(this: RowView) {
            return this.columns[at]!(this.row);
          },
        });
      }
    }

    constructor(
      private readonly columns: Column[],
      private readonly row: number,
    ) {}
  }

  return {
    pack: (rows: Row[]) => new PackedBlock(names, rows),
    join(blocks: PackedBlock<Row>[]): RowList<Row> {
      const starts = [0];
      for (const { length } of blocks) starts.push(starts.at(-1)! + length);
      const blockOf = new Int32Array(starts.at(-1)!);
      blocks.forEach((_, block) => blockOf.fill(block, starts[block], starts[block + 1]));
      const at = (index: number) => {
        const block = blockOf[index]!;
        return new RowView(blocks[block]!.columns, index - starts[block]!) as unknown as Row;
      };
      return { length: blockOf.length, at };
    },
  };
}
