import * as z from 'zod';

const stepSchema = z.enum([
  'lower-case',
  'nfc',
  'strip-accents',
  'korean-readings',
  'jamo',
  'unknown-to-space',
  'collapse-spaces',
  'trim',
]);

const charactersSchema = z.strictObject({
  type: z.literal('characters').describe('One token per Unicode code point.'),
  alphabet: z
    .string()
    .min(1)
    .nullable()
    .default(null)
    .describe('The characters, in the order of their ids. With no alphabet and no file, those of the transcripts.'),
  file: z.string().min(1).nullable().default(null).describe('An alphabet file, used in place of "alphabet".'),
  fileFormat: z
    .enum(['auto', 'coqui', 'tensorflow-asr', 'token-list'])
    .default('auto')
    .describe("Whose rules the file follows. A token list is ESPnet's: it fixes every id, the blank's too."),
  blank: z.enum(['first', 'last', 'none']).default('first').describe('Where the CTC blank goes among the ids.'),
  pad: z.boolean().default(false).describe('Reserve an id for padding, ahead of the alphabet.'),
  end: z.boolean().default(false).describe('Reserve an id for an end mark, and append it to every transcript.'),
});

const bytesSchema = z.strictObject({
  type: z.literal('bytes').describe("One token per UTF-8 byte, as in Coqui STT's bytes mode."),
});

const subwordSchema = z.strictObject({
  type: z.literal('subword').describe("Pieces of words, as tensorflow-datasets' SubwordTextEncoder cuts them."),
  file: z.string().min(1).describe('A .subwords file.'),
});

const sentencePieceSchema = z.strictObject({
  type: z.literal('sentencepiece').describe('Pieces of words, as SentencePiece cuts them.'),
  file: z.string().min(1).describe('A SentencePiece .model file.'),
});

export const textSettingsSchema = z.strictObject({
  normalise: z.array(stepSchema).describe('What is done to a transcript before it is cut into tokens, in order.'),
  tokenizer: z
    .discriminatedUnion('type', [charactersSchema, bytesSchema, subwordSchema, sentencePieceSchema])
    .describe('How the normalised transcript becomes token ids.'),
});

export type Step = z.infer<typeof stepSchema>;
export type CharacterSettings = z.infer<typeof charactersSchema>;
export type TextSettings = z.infer<typeof textSettingsSchema>;

/** Pairs of steps where the second destroys what the first needs. */
const stepOrder: [earlier: Step, later: Step][] = [
  ['korean-readings', 'lower-case'],
  ['korean-readings', 'jamo'],
  ['korean-readings', 'unknown-to-space'],
  ['jamo', 'unknown-to-space'],
  ['nfc', 'jamo'],
  ['strip-accents', 'jamo'],
];

/** What is wrong with settings that fit the schema. Keys are paths within the text settings. */
export function textSettingsProblems({ normalise, tokenizer }: TextSettings): { key: string; message: string }[] {
  const problems = [];
  const alphabet = tokenizer.type === 'characters' ? tokenizer.alphabet : null;

  const repeated = [...(alphabet ?? '')].find((character, index, all) => all.indexOf(character) < index);
  if (repeated !== undefined) {
    problems.push({ key: 'tokenizer.alphabet', message: `${JSON.stringify(repeated)} is in the alphabet twice.` });
  }
  if (normalise.includes('unknown-to-space') && !alphabet?.includes(' ')) {
    const message = '"unknown-to-space" needs a tokenizer of characters whose "alphabet" is given and has a space.';
    problems.push({ key: 'normalise', message });
  }
  for (const [earlier, later] of stepOrder) {
    if (normalise.includes(later) && normalise.lastIndexOf(earlier) > normalise.indexOf(later)) {
      problems.push({ key: 'normalise', message: `"${earlier}" must come before "${later}".` });
    }
  }
  return problems;
}
