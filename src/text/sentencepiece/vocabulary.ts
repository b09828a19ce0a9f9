// SentencePiece's encoder, written out here because its WebAssembly builds on npm are of an old release: they settle
// ties differently, load any file as a model without complaint, and do not tell a model's size.
import { readBytes } from '../../formats/text-file.ts';
import { badFile, MOST_VOCABULARY_BYTES, unreadable } from '../vocabulary-file.ts';
import { bytePiece, type Token, type Vocabulary } from '../vocabulary.ts';
import { parseModel, type Model } from './model-file.ts';
import { createPreparer } from './prepare.ts';
import { mergingSegmenter, unigramSegmenter, type Segment, type Segmenter } from './segment.ts';

/** What icefall, ESPnet and TensorFlowASR call the piece that serves as the blank. */
const blankNames = ['<blk>', '<blank>', '<pad>'];

function segmenterOf(path: string, model: Model): Segmenter {
  if (model.algorithm === 'unigram') return unigramSegmenter(model);
  if (model.algorithm === 'word') throw badFile(path, 'Earmark reads unigram, BPE and char models, not word models.');
  if (model.pieces.some(({ type }) => type === 'unused')) {
    throw badFile(path, 'This model was saved with a restricted vocabulary. Name the model as it was trained.');
  }
  return mergingSegmenter(model);
}

export async function loadSentencePieceVocabulary(path: string): Promise<Vocabulary> {
  const bytes = await readBytes(path, MOST_VOCABULARY_BYTES).catch((error: unknown) => {
    throw unreadable(path, error);
  });
  const model = parseModel(path, bytes);
  const { pieces, unknownId } = model;
  const prepare = createPreparer(model);
  const segment = segmenterOf(path, model);
  const byText = new Map(pieces.map((piece) => [piece.text, piece]));

  /** An unknown character is spelled in bytes if the model has them. If not, a run of them is one segment. */
  function encode(text: string): Segment[] {
    const segments: Segment[] = [];
    for (const next of segment(prepare(text))) {
      if (next.id !== unknownId) segments.push(next);
      else if (model.byteFallback)
        for (const byte of Buffer.from(next.text)) segments.push(byText.get(bytePiece(byte))!);
      else if (segments.at(-1)?.id !== unknownId) segments.push(next);
      else segments.push({ text: segments.pop()!.text + next.text, id: unknownId });
    }
    return segments;
  }

  return {
    size: pieces.length,
    blankId: blankNames.map((name) => byText.get(name)).find(Boolean)?.id ?? null,
    ids: (text, unknown) =>
      encode(text).map(({ text: piece, id }) => {
        if (id === unknownId) for (const character of piece) unknown.push(character);
        return id;
      }),
    tokens: (text) => encode(text).map(({ text: piece, id }): Token => ({ piece, id: id === unknownId ? null : id })),
    files: () => [{ name: 'sentencepiece.model', content: bytes }],
  };
}
