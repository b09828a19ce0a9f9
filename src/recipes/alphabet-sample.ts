import type { Catalogue } from '../project/catalogue.ts';
import { TextBlocks } from '../project/rows/text-blocks.ts';
import { CODE_POINTS } from '../text/code-points.ts';
import { createNormaliser } from '../text/normalise.ts';
import type { TextSettings } from '../text/settings.ts';

const samples = new WeakMap<Catalogue, { settings: string; blocks: TextBlocks<string[]> }>();

/**
 * A few transcripts that between them hold, once normalised, every character of the clips that are not excluded.
 * After an edit only the clips around it are looked at again.
 */
export async function alphabetSample(catalogue: Catalogue, text: TextSettings): Promise<string[]> {
  const settings = JSON.stringify(text);
  if (samples.get(catalogue)?.settings !== settings) {
    const make = covering(createNormaliser(text));
    const derivation = {
      texts: ['if(excluded, NULL, text)'],
      inputs: ['text', 'excluded'],
      flags: ['retyped', 'excluded'],
    };
    samples.set(catalogue, { settings, blocks: new TextBlocks(catalogue, { ...derivation, make }) });
  }
  const sample: string[] = [];
  await samples.get(catalogue)!.blocks.forEach((texts) => sample.push(...texts));
  return sample;
}

function covering(normalise: (text: string) => string) {
  /** For each code point, the last call in which it was seen. */
  const seenIn = new Uint32Array(CODE_POINTS);
  let call = 0;
  return (_: number[], texts: (string | null)[]): string[] => {
    call++;
    return texts.filter((raw): raw is string => {
      const text = raw === null ? '' : normalise(raw);
      let isNew = false;
      for (let at = 0; at < text.length; at++) {
        const code = text.codePointAt(at)!;
        if (code > 0xffff) at++;
        isNew ||= seenIn[code] !== call;
        seenIn[code] = call;
      }
      return isNew;
    });
  };
}
