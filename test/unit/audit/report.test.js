import { expect, test } from 'vitest';
import { renderReport } from '../../../src/audit/report.ts';
import { textChecks } from '../../../src/audit/text/checks.ts';

const none = { findings: 0, clips: 0, seconds: 0 };

/** Has `name` in every place that takes users' text. */
function contentsOf(name, findings) {
  const open = findings.length;
  const breakdown = { distinct: 1, bars: [{ label: name, clips: 2, seconds: 3 }] };
  const group = { ...textChecks.markup, code: 'markup', family: 'Text', open, seconds: 3, accepted: 0, hasClips: true };
  const finding = { id: name, file: name, line: 1, seconds: 3, message: name, text: name, related: [`${name}2`] };
  return {
    ...{ datasetName: name, recipeName: name, where: name, madeAt: '2025-01-02T03:04:05.000Z' },
    summary: {
      ...{ clips: 2, seconds: 3, accepted: 0, groups: [group] },
      totals: { error: none, warning: { findings: open, clips: open, seconds: 3 }, info: none },
      thresholds: [{ name: 'least', title: 'Quietest', unit: 'LUFS', codes: ['quiet'], value: -30, isSet: true }],
      distributions: [{ title: 'Loudness', unit: 'LUFS', from: -60, to: 0, counts: [0, 2], thresholds: ['least'] }],
    },
    overview: {
      ...{ clips: 2, durations: [{ from: 1, to: 2, clips: 2 }] },
      ...{ splits: breakdown, speakers: breakdown, labels: breakdown, sampleRates: breakdown },
    },
    findings: [findings.map((each) => ({ ...finding, ...each }))],
  };
}

test("users' text stays text, and the page loads nothing", () => {
  const name = `"'><script src=x></script>`;
  const diff = [true, false].map((isSame) => ({ text: name, heard: name, isSame }));
  const page = renderReport(contentsOf(name, [{}, { range: { start: 3, end: 9 } }, { diff }, { id: null }]));
  expect(page).toContain('&lt;script src=x&gt;');
  expect(page).not.toMatch(/<script|<link|<img|url\(|href="[^#]/);
  expect(page).toContain(`content="default-src 'none';`);
  expect(page.slice(0, 400)).toContain('<meta name="generator" content="Earmark">');
});

test('it marks ranges, invisible characters, diffs and thresholds', () => {
  const page = renderReport(
    contentsOf('set', [
      { text: `${'x'.repeat(5000)} [noise] b`, range: { start: 5001, end: 5008 } },
      { text: 'a\u202eb', range: { start: 1, end: 2 } },
      { diff: [{ text: 'cat', heard: 'hat', isSame: false }] },
    ]),
  );
  expect(page).toMatch(/…x{100,200} <mark>\[noise\]<\/mark> b/);
  expect(page).toContain('a<mark>⬚</mark>b');
  expect(page).toContain('<del>cat</del> <ins>hat</ins>');
  expect(page).toMatch(/<g class="limit">.*?x1="150.0".*?−30/s);
  expect(page).toContain('No errors, but 3 clips with warnings to review');
});

test('a sound dataset is said to be so, with no empty sections', () => {
  const page = renderReport(contentsOf('set', []));
  expect(page).toContain('Ready to train on');
  expect(page).not.toMatch(/Findings|undefined|NaN|>false/);
});
