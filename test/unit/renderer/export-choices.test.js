import { describe, expect, test } from 'vitest';
import { applicable } from '../../../renderer/export/applicable.ts';
import { audioCodecs, exportFormats, storeChoices } from '../../../src/export/options.ts';
import { settingsOf } from '../../../src/export/settings.ts';
import { parseRecipe } from '../../../src/recipes/parse.ts';

const leftOver = { order: 'bucketed', clipsPerShard: 10, shardMegabytes: 5, epoch: 2, evaluation: true };

describe.each(['espnet', 'kaldi-fbank', 'tensorflow-asr', 'esc'])('under %s', (name) => {
  const recipe = parseRecipe({ extends: name });

  test.each(exportFormats)('the engine accepts %s, whatever was chosen for another format', async (format) => {
    for (const store of [null, ...storeChoices]) {
      for (const audio of [null, ...audioCodecs]) {
        const form = applicable({ ...leftOver, format, store, audio }, recipe);
        const request = { ...form.settings, recipe, filter: [], folder: 'out' };
        const resolved = await settingsOf(request, { isMostlyFlac: false, blankId: 0 });
        if (form.shows.store) expect(resolved.store).toBe(form.store);
      }
    }
  });
});

test('what applies to a format is sent as chosen', () => {
  const chosen = {
    ...leftOver,
    format: 'shar',
    store: 'both',
    audio: 'opus',
    evaluation: false,
    copies: 3,
    clock: 0.5,
    wordTimes: 'lhotse',
    model: 'some/model',
    device: 'cuda',
  };
  expect(applicable(chosen, parseRecipe({ extends: 'kaldi-fbank', augment: ['gain'] })).settings).toEqual(chosen);
  expect(applicable(chosen, parseRecipe({ extends: 'kaldi-fbank' })).settings).toMatchObject({
    copies: null,
    clock: 0,
  });
  expect(applicable(chosen, parseRecipe({ extends: 'espnet' })).settings.device).toBe('auto');
});
