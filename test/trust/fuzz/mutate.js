// Seeded changes to a valid file. Most go for its structure: a size, a count, or the type of a value.
import { gunzipSync, gzipSync } from 'node:zlib';
import { maskedCrc } from '../../../src/formats/tfrecord/framing.ts';
import { randomBelow } from '../../../src/random.ts';

const pick = (items, random) => items[randomBelow(items.length, random)];
const spliced = (bytes, at, count, piece) =>
  Buffer.concat([bytes.subarray(0, at), Buffer.from(piece), bytes.subarray(at + count)]);

/** Headers and indexes lie at the two ends. */
function placeIn({ length }, random) {
  const near = randomBelow(Math.min(length, pick([64, 600], random)), random);
  return pick([near, Math.max(0, length - 1 - near), randomBelow(length, random)], random);
}

const sizesFor = (old) => [0, 1, old - 1, old + 1, old * 2, 255, 2 ** 16 - 1, 2 ** 26, 9e8, 2 ** 31 - 1, 2 ** 32 - 1];

/** Replaces an integer that could be a size or an offset, since it is no larger than the file. */
function changeSize(bytes, random) {
  for (let tries = 0; tries < 200; tries++) {
    const [at, width, order] = [placeIn(bytes, random), pick([2, 3, 4, 4, 4], random), pick(['LE', 'BE'], random)];
    const old = at + width <= bytes.length ? bytes[`readUInt${order}`](at, width) : 0;
    if (old === 0 || old > bytes.length) continue;
    const changed = Buffer.from(bytes);
    changed[`writeUInt${order}`](pick(sizesFor(old), random) % 256 ** width, at, width);
    return changed;
  }
  return bytes;
}

/** As protobuf and Thrift store sizes. A Parquet footer's own length is kept true. */
function changeVarint(bytes, random) {
  const [at, piece] = [placeIn(bytes, random), []];
  let value = pick(sizesFor(bytes[at] || 1), random);
  for (; value > 127; value = Math.floor(value / 128)) piece.push((value % 128) | 128);
  const changed = spliced(bytes, at, pick([1, 1, piece.length + 1], random), [...piece, value]);
  if (bytes.length < 12 || !changed.toString('latin1').endsWith('PAR1')) return changed;
  const footerBytes = bytes.readUInt32LE(bytes.length - 8);
  if (at >= bytes.length - 8 - footerBytes && footerBytes < bytes.length && changed.length >= 8)
    changed.writeUInt32LE(Math.max(0, footerBytes + changed.length - bytes.length), changed.length - 8);
  return changed;
}

function replaceMatch(bytes, pattern, replace, random) {
  const match = pick([...bytes.toString('latin1').matchAll(pattern)], random);
  return match ? spliced(bytes, match.index, match[0].length, replace(match[0])) : bytes;
}

const numbers = ['0', '-1', '0.5', '65536', '900000000', '77777777777', '1e308', '1e999', '9'.repeat(400)];
const changeNumber = (bytes, random) => replaceMatch(bytes, /\d+/g, () => pick(numbers, random), random);

/** Keeps the length, so that the offsets of a binary file still hold. */
const changeDigits = (bytes, random) =>
  replaceMatch(bytes, /\d+/g, (old) => pick(['0', '7', '9'], random).repeat(old.length), random);

const nested = `${'['.repeat(20_000)}${']'.repeat(20_000)}`;
const values = [
  ...numbers,
  nested,
  ...'null true "" "x" "__proto__" "constructor" [] [null] [[]] {} {"a":1}'.split(' '),
];

/** Gives a JSON key a value of another type, or takes the key away. */
function changeValue(bytes, random) {
  const text = bytes.toString('latin1');
  const key = pick([...text.matchAll(/"\w+": ?/g)], random);
  if (!key) return bytes;
  return spliced(bytes, key.index, 1, random() < 0.2 ? '"_' : `${key[0]}${pick(values, random)},"_`);
}

/** As `changeValue`, but leaves no unknown key behind for a strict schema to refuse. */
const changeLeaf = (bytes, random) =>
  replaceMatch(bytes, /(?<=[:[,] ?)("[^"]*"(?!:)|[\d.]+|null|true|false)/g, () => pick(values, random), random);

const marks = [...' \t\n\r"\'\\,;|:=.-~[]{}<>!#/0aé\0\ufeff\u202e', 'a/', '../', '\n!', '""', '1:', ' a', 'a.'];
const insertMark = (bytes, random) => spliced(bytes, placeIn(bytes, random), 0, pick(marks, random));

/** A long run shows up a regular expression or a loop that takes quadratic time. */
function insertRun(bytes, random) {
  const mark = pick(marks, random);
  // Each bad line rightly costs an error of its own, so there are fewer of those.
  const count = pick([1500, /[\n\r]/.test(mark) ? 15_000 : 100_000], random);
  return spliced(bytes, placeIn(bytes, random), 0, mark.repeat(count));
}

const changeByte = (bytes, random) => spliced(bytes, placeIn(bytes, random), 1, [randomBelow(256, random)]);
const cutOff = (bytes, random) => bytes.subarray(0, placeIn(bytes, random));
const dropSome = (bytes, random) => spliced(bytes, placeIn(bytes, random), 1 + randomBelow(40, random), []);
const repeatSome = (bytes, random) =>
  spliced(bytes, placeIn(bytes, random), 0, bytes.subarray(placeIn(bytes, random)).subarray(0, 200));

const common = [changeByte, cutOff, dropSome, repeatSome];
const forBinary = [...common, changeByte, changeSize, changeSize, changeSize, changeVarint, changeVarint, changeDigits];
const forText = [...common, changeNumber, changeNumber, insertMark, insertMark, insertRun];
const forJson = [...forText, ...Array(5).fill([changeValue, changeLeaf]).flat()];

// A wrong checksum would stop most changes at the door, so these make it right again.

function sealTar(bytes) {
  for (let at = 0; at + 512 <= bytes.length; at += 512) {
    const header = bytes.subarray(at, at + 512);
    if (header.toString('latin1', 257, 262) !== 'ustar') continue;
    const sum = header.fill(' ', 148, 156).reduce((all, byte) => all + byte, 0);
    header.write(`${sum.toString(8).padStart(6, '0')}\0`, 148);
  }
}

function sealRecords(bytes) {
  for (let at = 0, end; at + 12 <= bytes.length; at = end + 4) {
    bytes.writeUInt32LE(maskedCrc(bytes.subarray(at, at + 8)), at + 8);
    end = at + 12 + Number(bytes.readBigUInt64LE(at));
    if (end + 4 <= bytes.length) bytes.writeUInt32LE(maskedCrc(bytes.subarray(at + 12, end)), end);
  }
}

/** One to three changes, chosen by the kind of file that `name` is. */
export function mutate(name, original, random) {
  if (name.endsWith('.gz') && random() < 0.8) return gzipSync(mutate(name.slice(0, -3), gunzipSync(original), random));
  const holdsJson = original.includes('":');
  const isBinary = original.includes(0) || name.endsWith('.model');
  const changes = isBinary ? [...forBinary, ...(holdsJson ? [changeLeaf] : [])] : holdsJson ? forJson : forText;
  let bytes = original;
  for (let left = pick([1, 1, 2, 3], random); left > 0; left--) bytes = pick(changes, random)(bytes, random);
  bytes = Buffer.from(bytes);
  if (name.endsWith('.tar') && random() < 0.9) sealTar(bytes);
  if (name.endsWith('.tfrecord') && random() < 0.9) sealRecords(bytes);
  return bytes;
}
