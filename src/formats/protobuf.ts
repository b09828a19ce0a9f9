/** One protobuf message. Bytes that are not one give a RangeError. Byte fields are views of the input. */
export class Message {
  private readonly fields = new Map<number, (number | Buffer)[]>();

  constructor(bytes: Buffer) {
    const cursor = new Cursor(bytes);
    while (!cursor.done) {
      const tag = cursor.varint();
      const value = cursor.value(tag & 7);
      if (!this.fields.get(tag >>> 3)?.push(value)) this.fields.set(tag >>> 3, [value]);
    }
  }

  number(field: number, fallback: number): number {
    return this.fields.get(field)?.find((value) => typeof value === 'number') ?? fallback;
  }

  /** Repeated integers, packed or not. */
  integers(field: number): number[] {
    return (this.fields.get(field) ?? []).flatMap((value) => {
      if (typeof value === 'number') return value;
      const values = [];
      for (const cursor = new Cursor(value); !cursor.done;) values.push(cursor.varint());
      return values;
    });
  }

  repeated(field: number): Buffer[] {
    return this.fields.get(field)?.filter((value) => typeof value !== 'number') ?? [];
  }

  bytes(field: number): Buffer {
    return this.repeated(field)[0] ?? Buffer.alloc(0);
  }
}

class Cursor {
  private at = 0;

  constructor(private readonly bytes: Buffer) {}

  get done(): boolean {
    return this.at >= this.bytes.length;
  }

  /** As a signed 64-bit integer. */
  varint(): number {
    const start = this.at;
    let value = 0;
    for (let scale = 1, byte = 0x80; byte >= 0x80; scale *= 0x80) {
      byte = this.bytes.readUInt8(this.at++);
      value += (byte & 0x7f) * scale;
    }
    if (this.at - start < 10) return value;
    // A negative number fills all ten bytes, which is more than a double holds exactly.
    const bits = this.bytes
      .subarray(start, start + 10)
      .reduceRight((sum, byte) => (sum << 7n) | BigInt(byte & 0x7f), 0n);
    return Number(BigInt.asIntN(64, bits));
  }

  value(wireType: number): number | Buffer {
    if (wireType === 0) return this.varint();
    if (wireType === 1) return this.take(8);
    if (wireType === 2) return this.take(this.varint());
    if (wireType === 5) return this.take(4).readFloatLE();
    throw new RangeError('A field has an unknown wire type.');
  }

  private take(length: number): Buffer {
    if (!(length >= 0 && this.at + length <= this.bytes.length)) throw new RangeError('A field runs past the end.');
    return this.bytes.subarray(this.at, (this.at += length));
  }
}
