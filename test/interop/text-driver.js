// For test_text.py. Reads {preset | settings, texts} as JSON, and writes what Earmark makes of the texts.
import { json } from 'node:stream/consumers';
import { createNormaliser } from '../../src/text/normalise.ts';
import { textPresets } from '../../src/text/presets.ts';
import { loadTokenizer } from '../../src/text/tokenizer.ts';

json(process.stdin).then(async ({ preset, settings = textPresets[preset], texts }) => {
  const tokenizer = await loadTokenizer(settings, async () => texts);
  const result = {
    size: tokenizer.size,
    normalised: texts.map(createNormaliser(settings)),
    ids: texts.map((text) => tokenizer.encode(text).ids),
    tokenList: tokenizer.files().find(({ name }) => name === 'tokens.txt')?.content,
  };
  process.stdout.write(JSON.stringify(result));
});
