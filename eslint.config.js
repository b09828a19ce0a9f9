import js from '@eslint/js';
import reactHooks from 'eslint-plugin-react-hooks';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import ts from 'typescript-eslint';

/** The engine's modules that hold only types and pure functions, and so may be bundled into the page. */
const pureEngineModules = [
  'align/(accept|results)',
  'api/wire',
  'draft/long/replaced',
  'augment/(draw|rules|spec|table)',
  'batching/switch-sampler',
  'devices/names',
  'draft/report',
  'export/options',
  'formats/source',
  'inspect/tiles',
  'project/filter',
  'recipes/ctc-step',
  'recipes/voice-rate',
  'split/words',
  'text/characters',
  'units',
  'vad/scan',
  'vad/segmenter',
  'vad/settings',
  'cluster/describe',
  'shell-word',
];

const restrictImports = (...patterns) => ({ '@typescript-eslint/no-restricted-imports': ['error', { patterns }] });

export default defineConfig(
  { ignores: ['dist/', 'release/', 'test-results/'] },
  js.configs.recommended,
  ts.configs.recommended,
  { languageOptions: { globals: globals.node }, rules: { 'max-lines': ['error', 500], eqeqeq: 'error' } },
  {
    files: ['src/**/*.ts', 'renderer/**/*.{ts,tsx}', 'electron/**/*.ts'],
    ignores: ['src/kernels/assembly/**'],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
  },
  {
    files: ['src/**'],
    rules: restrictImports({
      regex: '^(electron|react|react-dom)(/|$)|/(renderer|electron)/',
      message: 'The engine knows nothing of its hosts.',
    }),
  },
  {
    files: ['src/formats/**'],
    ignores: ['src/formats/disk.ts'],
    rules: {
      'no-restricted-imports': [
        'error',
        { patterns: [{ regex: '^node:fs', message: 'Use disk.ts, so that a snapshot knows what it was made from.' }] },
      ],
    },
  },
  {
    files: ['renderer/**/*.{ts,tsx}'],
    extends: [reactHooks.configs.flat.recommended],
    languageOptions: { globals: globals.browser },
    rules: restrictImports({
      regex: `^(node:|electron$)|/(electron/|src/(?!(${pureEngineModules.join('|')})\\.ts$))`,
      allowTypeImports: true,
      message: 'The page takes only types and pure functions from the engine; everything else goes through the API.',
    }),
  },
  { files: ['test/e2e/**'], languageOptions: { globals: globals.browser } },
);
