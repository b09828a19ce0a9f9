// The audit as a page to send to a colleague. `html` escapes every value that is not itself made by `html`.
import { html, raw } from 'hono/html';
import type { Overview } from '../project/overview.ts';
import { formatCount, formatDuration, formatNumber, formatShare } from '../units.ts';
import { severities } from './finding.ts';
import { breakdownChart, distributionCharts, durationChart, shareBar, type Markup } from './report-charts.ts';
import { anchorOf, badge, groupSection, type ReportedFinding } from './report-findings.ts';
import { reportStyle } from './report-style.ts';
import type { AuditSummary } from './summary.ts';

export interface ReportContents {
  datasetName: string;
  recipeName: string;
  where: string;
  /** ISO 8601. */
  madeAt: string;
  summary: AuditSummary;
  overview: Overview;
  /** Beside `summary.groups`: each one's worst open findings, at most 500. `file` is only a file's name. */
  findings: ReportedFinding[][];
}

/** By this an earlier report is known, so it is kept out of the formatter's reach. */
const GENERATOR = '<meta name="generator" content="Earmark">';
const POLICY = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";

function verdict({ clips, totals: { error, warning } }: AuditSummary): Markup {
  const say = (tone: string, headline: string, detail: string) =>
    html`<p class="verdict ${tone}"><strong>${headline}</strong> ${detail}</p>`;
  const toReview =
    warning.clips > 0
      ? `${formatCount(warning.clips, 'clip')} with warnings`
      : formatCount(warning.findings, 'warning');
  if (error.findings > 0) {
    const leftOut =
      error.clips > 0
        ? `An export leaves out ${formatCount(error.clips, 'clip')} of ${formatNumber(clips)}.`
        : 'They concern no single clip.';
    const more = warning.findings > 0 ? ` Then review ${toReview}.` : '';
    return say('error', `${formatCount(error.findings, 'error')} would crash or spoil a training run`, leftOut + more);
  }
  if (warning.findings > 0)
    return say('warning', `No errors, but ${toReview} to review`, 'A warning never drops a clip from an export.');
  if (clips === 0) return say('info', 'No clips were checked', 'None passes the filter, or all are excluded.');
  return say('good', 'Ready to train on', `No errors or warnings are open in ${formatCount(clips, 'clip')}.`);
}

function totals({ clips, seconds, totals: bySeverity }: AuditSummary): Markup {
  const tile = (tone: string, name: string, count: number, detail: string) =>
    html`<div class="card ${count > 0 ? tone : ''}">
      <dt>${name}</dt>
      <dd><b>${formatNumber(count)}</b><small>${detail}</small></dd>
    </div>`;
  const names = { error: 'Clips with errors', warning: 'With warnings', info: 'With only notes' };
  const tiles = severities.map((severity) => {
    const total = bySeverity[severity];
    return tile(
      severity,
      names[severity],
      total.clips,
      `${formatShare(total.clips / (clips || 1))}${total.seconds > 0 ? ` · ${formatDuration(total.seconds)}` : ''}`,
    );
  });
  return html`<dl class="totals">${tile('', 'Clips checked', clips, formatDuration(seconds))}${tiles}</dl>`;
}

function causes({ groups }: AuditSummary): Markup | null {
  const open = groups.filter((group) => group.open > 0);
  if (open.length === 0) return null;
  const most = Math.max(...open.map((group) => group.open));
  const rows = open.map(
    (group) =>
      html`<tr class="${group.severity}">
        <td class="kind">${badge(group.severity)}</td>
        <td><a href="#${anchorOf(group)}">${group.title}</a></td>
        <td class="kind wide muted">${group.family}</td>
        <td class="bar">${shareBar(group.open / most)}</td>
        <td class="number">${formatNumber(group.open)}</td>
        <td class="number wide muted">${group.seconds > 0 && formatDuration(group.seconds)}</td>
      </tr>`,
  );
  return html`<h2>Findings by cause</h2>
    <div class="card">
      <table class="bars">
        ${rows}
      </table>
    </div>`;
}

function thresholds(summary: AuditSummary): Markup | null {
  if (summary.thresholds.length === 0) return null;
  const rows = summary.thresholds.map(
    ({ title, codes, value, unit, isSet }) =>
      html`<tr>
        <td>${title}</td>
        <td><code class="muted">${codes.join(', ')}</code></td>
        <td class="number">${formatNumber(value).replace('-', '−')} ${unit}</td>
        <td class="number muted">${isSet ? 'Set by hand' : 'Automatic'}</td>
      </tr>`,
  );
  return html`<h2>Thresholds</h2>
    <div class="card">
      <table class="ruled">
        <tr>
          <th>Limit</th>
          <th>Decides</th>
          <th class="number">Value</th>
          <th class="number">Source</th>
        </tr>
        ${rows}
      </table>
    </div>`;
}

function charts({ summary, overview }: ReportContents): Markup | null {
  if (overview.clips === 0) return null;
  const measures = [durationChart(overview), ...distributionCharts(summary)];
  const breakdowns = [
    breakdownChart('Splits', overview.splits),
    breakdownChart('Speakers', overview.speakers),
    breakdownChart('Labels', overview.labels),
    breakdownChart('Sample rates', overview.sampleRates),
  ];
  return html`<h2>The dataset <small>Bars count clips. Dashed lines are thresholds.</small></h2>
    <div class="charts">${measures}${breakdowns}</div>`;
}

/** One self-contained HTML page. */
export function renderReport(contents: ReportContents): string {
  const { datasetName, recipeName, where, madeAt, summary, findings } = contents;
  const sections = summary.groups.flatMap((group, index) =>
    group.open > 0 ? [groupSection(group, findings[index] ?? [])] : [],
  );
  const page = html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        ${raw(GENERATOR)}
        <meta http-equiv="Content-Security-Policy" content="${raw(POLICY)}" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>Audit of ${datasetName}</title>
        ${raw(`<style>${reportStyle}</style>`)}
      </head>
      <body>
        <header>
          <p class="brand">Earmark audit</p>
          <h1><bdi>${datasetName}</bdi></h1>
          <p class="muted">
            Recipe <bdi>${recipeName}</bdi> · ${where && html`Only clips where <code dir="auto">${where}</code> ·`}
            <time datetime="${madeAt}">${new Date(madeAt).toISOString().slice(0, 16).replace('T', ' ')} UTC</time>
          </p>
        </header>
        <main>
          ${verdict(summary)}${totals(summary)}${causes(summary)}${charts(contents)}
          ${sections.length > 0 && html`<h2>Findings <small>The worst of each come first.</small></h2>`}${sections}
          ${thresholds(summary)}
        </main>
        <footer>
          Excluded clips are not counted.
          ${summary.accepted > 0 && `Nor ${summary.accepted === 1 ? 'is' : 'are'} ${formatCount(summary.accepted, 'accepted finding')}.`}
          This page holds transcripts and clip names, but no audio.
        </footer>
      </body>
    </html>`;
  // It would be a promise only if one of its values were.
  return (page as Awaited<Markup>).toString();
}
