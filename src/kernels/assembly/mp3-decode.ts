// Frames of MPEG-1 and MPEG-2 Layer III, without intensity stereo or mixed blocks.
import { add, mul, sub } from './lanes';
import { BAND_ROW, CHANNEL_BYTES, prepareFilterbank, SHORT_BLOCKS, synthesise, writeSubbands } from './mp3-filterbank';
import { LINES, peek, prepareHuffman, readPairs, readQuads, storeBackwards } from './mp3-huffman';
import { BAND_WIDTHS, LONG_BANDS, PRE_EMPHASIS, SCALE_FACTOR_BITS, SHORT_BANDS } from './mp3-tables';

/** A damaged granule may read this far past the data before that is noticed. */
const OVERRUN_BYTES = 4096;
const QUARTER_POWERS = memory.data<f32>([1, 1.189207115002721, 1.4142135623730951, 1.681792830507429]);

const sideInfo = memory.data(64, 16) + 64;
const lines = memory.data(LINES * 4, 16);
/** 40 for each channel: by long band, or by short band and window. */
const scaleFactors = memory.data(80);
const blockTypes = memory.data(2);
/** int16: where each of 576 lines lies in a spectrum. */
const places = memory.data(LINES * 2, 16);

let areas: usize = 0;
/** The main data of all frames so far lie backwards from here. */
let mainData: usize = 0;
let mainBytes = 0;
let isMpeg1 = false;
let widths: usize = 0;
let sidePosition = 0;
let position = 0;

function sideBits(count: i32): i32 {
  sidePosition += count;
  return <i32>(peek(sideInfo, sidePosition - count) >> (64 - count));
}

export function mp3WorkspaceBytes(streamBytes: i32): i32 {
  return streamBytes + OVERRUN_BYTES;
}

/** Forgets the stream before. `rateIndex` is the row of BAND_WIDTHS. */
export function startMp3(workspace: usize, streamBytes: i32, rateIndex: i32): void {
  if (!areas) {
    areas = heap.alloc(2 * CHANNEL_BYTES);
    prepareHuffman();
    prepareFilterbank();
    for (let line = 0; line < LINES; line++) store<i16>(places + (line << 1), (line % 18) * BAND_ROW + (line / 18) * 4);
  }
  memory.fill(areas, 0, 2 * CHANNEL_BYTES);
  memory.fill(scaleFactors, 0, 80);
  mainData = workspace + mp3WorkspaceBytes(streamBytes);
  mainBytes = 0;
  isMpeg1 = rateIndex < 3;
  widths = BAND_WIDTHS + rateIndex * (LONG_BANDS + SHORT_BANDS);
}

/** `counts` and `lengths` hold a byte for each of four runs, and `kept` a bit, first run highest. */
function readScaleFactors(target: usize, counts: u32, lengths: u32, kept: i32): void {
  const end = target + 40;
  for (let run = 3; run >= 0; run--) {
    const length = <i32>((lengths >> (run << 3)) & 255);
    const last = target + ((counts >> (run << 3)) & 255);
    if ((kept >> run) & 1) target = last;
    for (; target < last; target++, position += length)
      store<u8>(target, (peek(mainData, position) >> 1) >> (63 - length));
  }
  while (target < end) store<u8>(target++, 0);
}

function readScaleFactorsBy(code: i32, isShort: bool, kept: i32, target: usize): void {
  let counts: u32 = isShort ? 0x09090909 : 0x06050505;
  let lengths: u32;
  if (isMpeg1) {
    const pair = <u32>load<u8>(SCALE_FACTOR_BITS + code);
    lengths = (pair >> 4) * 0x01010000 + (pair & 15) * 0x0101;
  } else if (code < 400) {
    lengths = (((code >> 4) / 5) << 24) | (((code >> 4) % 5) << 16) | (((code >> 2) & 3) << 8) | (code & 3);
  } else if (code < 500) {
    counts = isShort ? 0x09090c06 : 0x06050703;
    lengths = ((((code - 400) >> 2) / 5) << 24) | ((((code - 400) >> 2) % 5) << 16) | ((code & 3) << 8);
  } else {
    counts = isShort ? 0x12120000 : 0x0b0a0000;
    lengths = (((code - 500) / 3) << 24) | (((code - 500) % 3) << 16);
  }
  readScaleFactors(target, counts, lengths, isShort ? 0 : kept);
}

function longBandStart(band: i32): i32 {
  let start = 0;
  for (let each = min(band, LONG_BANDS) - 1; each >= 0; each--) start += load<u8>(widths + each);
  return start;
}

/** Multiplies `count` lines from `first` by 2^(quarters / 4), and puts them at every `step`th place from `place`. */
function placeBand(spectrum: usize, first: i32, count: i32, quarters: i32, place: i32, step: i32): void {
  const gain = reinterpret<f32>(load<i32>(QUARTER_POWERS + ((quarters & 3) << 2)) + ((quarters >> 2) << 23));
  let to = places + (place << 1);
  for (let from = lines + (first << 2), end = from + (count << 2); from < end; from += 8, to += step << 2) {
    store<f32>(spectrum + load<u16>(to), load<f32>(from) * gain);
    store<f32>(spectrum + load<u16>(to + (step << 1)), load<f32>(from, 4) * gain);
  }
}

/** Reads one channel's side information and main data into its spectrum. */
function readGranule(channel: i32, keptFactors: i32): bool {
  const endPosition = position + sideBits(12);
  const pairLines = sideBits(9) * 2;
  const quarters = sideBits(8) - 210;
  const factorCode = sideBits(isMpeg1 ? 4 : 9);
  const isSwitched = sideBits(1) === 1;
  const blockType = isSwitched ? sideBits(2) : 0;
  const isShort = blockType === SHORT_BLOCKS;
  if (isSwitched && (sideBits(1) === 1 || blockType === 0)) return false;
  const tables = isSwitched ? sideBits(10) << 5 : sideBits(15);
  const windowGains = isSwitched ? sideBits(9) : 0;
  const firstBands = isSwitched ? 8 : sideBits(4) + 1;
  const secondBands = isSwitched ? 0 : sideBits(3) + 1;
  const isEmphasised = isMpeg1 ? sideBits(1) === 1 : factorCode >= 500;
  const factorShift = 1 + sideBits(1);
  const quadTable = sideBits(1);
  if (pairLines > LINES || endPosition > mainBytes << 3) return false;
  store<u8>(blockTypes + channel, blockType);

  const factors = scaleFactors + channel * 40;
  readScaleFactorsBy(factorCode, isShort, keptFactors, factors);
  const spectrum = areas + channel * CHANNEL_BYTES;
  for (let at = 0; at < LINES * 4; at += 16) {
    v128.store(lines + at, f32x4.splat(0));
    v128.store(spectrum + at, f32x4.splat(0));
  }
  const firstEnd = isShort ? 36 : longBandStart(firstBands);
  const secondEnd = isSwitched ? LINES : longBandStart(firstBands + secondBands);
  for (let region = 0, first = 0; region < 3; region++) {
    const end = min(pairLines, region === 0 ? firstEnd : region === 1 ? secondEnd : LINES);
    position = readPairs(mainData, position, (tables >> (10 - 5 * region)) & 31, lines, first, end);
    if (position < 0 || position > endPosition) return false;
    first = end;
  }
  const usedLines = readQuads(mainData, position, endPosition, quadTable, lines, pairLines);
  position = endPosition;

  for (let band = 0, first = 0; first < usedLines; band++) {
    const width = <i32>load<u8>(widths + band + <usize>(isShort ? LONG_BANDS : 0));
    if (!isShort) {
      const factor = <i32>load<u8>(factors + band) + (isEmphasised ? <i32>load<u8>(PRE_EMPHASIS + band) : 0);
      placeBand(spectrum, first, min(width, usedLines - first), quarters - (factor << factorShift), first, 1);
    }
    // A short band holds its three windows one after another, and the spectrum holds them line by line.
    for (let window = 0; window < 3 && isShort; window++) {
      const lowered =
        8 * ((windowGains >> (6 - 3 * window)) & 7) + ((<i32>load<u8>(factors + 3 * band + window)) << factorShift);
      placeBand(spectrum, first + window * width, width, quarters - lowered, first + window, 3);
    }
    first += isShort ? 3 * width : width;
  }
  return true;
}

function separateMidAndSide(): void {
  const scale = f32x4.splat(<f32>Math.SQRT1_2);
  for (let line = areas; line < areas + LINES * 4; line += 16) {
    const mid = v128.load(line);
    const side = v128.load(line + CHANNEL_BYTES);
    v128.store(line, mul(add(mid, side), scale));
    v128.store(line + CHANNEL_BYTES, mul(sub(mid, side), scale));
  }
}

/**
 * Takes the stream's next frame, whose header must be sound. Each channel's subbands go to `target`, `planeBytes`
 * apart; with no target, only the data that later frames need is kept. False if the frame is damaged or of a kind that
 * is not read here.
 */
export function decodeMp3Frame(frame: usize, frameBytes: i32, target: usize, planeBytes: i32): bool {
  const mode = load<u8>(frame, 3) >> 4;
  const channels = mode >> 2 === 3 ? 1 : 2;
  const isJoint = mode >> 2 === 1;
  const headerBytes = load<u8>(frame, 1) & 1 ? 4 : 6;
  const dataStart = headerBytes + (isMpeg1 ? (channels === 1 ? 17 : 32) : channels === 1 ? 9 : 17);
  if (frameBytes < dataStart) return false;
  storeBackwards(sideInfo, frame + headerBytes, 32);
  sidePosition = 0;
  position = (mainBytes - sideBits(isMpeg1 ? 9 : 8)) << 3;
  storeBackwards(mainData - mainBytes, frame + dataStart, frameBytes - dataStart);
  mainBytes += frameBytes - dataStart;
  if (!target) return true;
  if (position < 0 || (isJoint && mode & 1)) return false;

  sidePosition += isMpeg1 ? (channels === 1 ? 5 : 3) : channels;
  const keptFactors = isMpeg1 ? sideBits(4 * channels) : 0;
  const granules = isMpeg1 ? 2 : 1;
  for (let granule = 0; granule < granules; granule++) {
    for (let channel = 0; channel < channels; channel++)
      if (!readGranule(channel, granule === 0 ? 0 : (keptFactors >> (4 * (channels - 1 - channel))) & 15)) return false;
    if (isJoint && mode & 2) {
      // Mid and side are paired in the stream's order, which is the spectrum's only if both are cut alike.
      if ((load<u8>(blockTypes) === SHORT_BLOCKS) !== (load<u8>(blockTypes, 1) === SHORT_BLOCKS)) return false;
      separateMidAndSide();
    }
    for (let channel = 0; channel < channels; channel++)
      writeSubbands(
        areas + channel * CHANNEL_BYTES,
        load<u8>(blockTypes + channel),
        target + channel * planeBytes + granule * LINES * 4,
      );
  }
  return true;
}

/** Turns a channel's subbands into samples, in place. Only a stream's last run may end between multiples of 512. */
export function finishMp3Run(channel: i32, values: usize, count: i32): void {
  synthesise(areas + channel * CHANNEL_BYTES, values, count);
}
