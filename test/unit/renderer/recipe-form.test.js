import { expect, test } from 'vitest';
import { z } from 'zod';
import {
  fieldsOf,
  formatValue,
  isSwitch,
  labelOf,
  parseValue,
  startingValue,
  variantFor,
  variantsOf,
} from '../../../renderer/recipe/schema.ts';
import { checkRecipe, parseRecipe } from '../../../src/recipes/parse.ts';
import { presets } from '../../../src/recipes/presets.ts';
import { recipeSchema } from '../../../src/recipes/schema.ts';

const schema = z.toJSONSchema(recipeSchema);

/** The value after each of its settings has been shown in a field and read back. */
function throughFields(field, value) {
  if (value === null && variantsOf(field).length > 0) return null;
  if (isSwitch(field)) return value;
  if (variantsOf(field).length === 0) return parseValue(field, formatValue(value));
  const { properties } = variantFor(field, value);
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, throughFields(properties[key], item)]));
}

test.each(Object.keys(presets))('every setting of %s survives the form', (name) => {
  const recipe = parseRecipe({ extends: name });
  expect(throughFields(schema, recipe)).toEqual(recipe);
});

test('names that hold commas survive, and wrong text is left for the engine to refuse', () => {
  const names = variantsOf(schema.properties.classes)[0].properties.names;
  expect(parseValue(names, formatValue(['Burping, eructation', 'dog']))).toEqual(['Burping, eructation', 'dog']);
  expect(parseValue(schema.properties.seed, '12x')).toBe('12x');
  expect(parseValue(schema.properties.seed, '')).toBe('');
});

test('turning on any type of features gives a valid recipe, also from another type', () => {
  const variants = variantsOf(schema.properties.features);
  expect(variants).toHaveLength(3);
  for (const previous of [undefined, parseRecipe({ extends: 'coqui-stt' }).features]) {
    for (const variant of variants) {
      const { problems, recipe } = checkRecipe({ features: startingValue(variant, previous) });
      expect(problems).toBeUndefined();
      expect(recipe.features.hopMs).toBe(previous?.hopMs ?? 10);
    }
  }
});

test('a sampler shows only the settings that it reads', () => {
  const keysFor = (sampler) => fieldsOf(schema.properties.batching, { sampler }).map(([key]) => key);
  expect(keysFor('buckets')).toContain('maxSeconds');
  expect(keysFor('buckets')).not.toContain('batchSize');
  expect(keysFor('random')).toEqual(expect.arrayContaining(['batchSize', 'dropLast']));
});

test('keys read as words', () => {
  const labels = ['sampleRateHz', 'fftSize', 'maxSeconds', 'bucketEdgesSeconds'].map(labelOf);
  expect(labels).toEqual(['Sample rate (Hz)', 'FFT size', 'Max seconds', 'Bucket edges (s)']);
});
