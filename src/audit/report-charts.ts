// The report's charts, as inline SVG. `html` escapes every value that is not itself made by `html`.
import { scaleLinear } from 'd3-scale';
import { html } from 'hono/html';
import type { Breakdown, Overview } from '../project/overview.ts';
import { formatCount, formatDuration, formatNumber } from '../units.ts';
import type { AuditSummary, Distribution } from './summary.ts';

export type Markup = ReturnType<typeof html>;

const plot = { width: 300, left: 4, right: 296, top: 18, bottom: 112, height: 130 };
const MOST_BARS = 8;
const signed = (value: number) => formatNumber(Number(value.toPrecision(3))).replace('-', '−');

/** A bar of up to the width of its cell. The smallest share still shows. */
export function shareBar(share: number): Markup {
  const percent = share > 0 ? Math.max(1, share * 100) : 0;
  return html`<svg height="10" aria-hidden="true"><rect width="${percent.toFixed(1)}%" height="10" rx="2" /></svg>`;
}

function histogram(
  { title, unit, from, to, counts }: Distribution,
  limits: { title: string; value: number }[],
): Markup {
  const x = scaleLinear([from, to], [plot.left, plot.right]).clamp(true);
  const most = Math.max(1, ...counts);
  const step = (to - from) / counts.length;
  const width = (plot.right - plot.left) / counts.length;
  const bars = counts.map((count, bin) => {
    // A lone outlier is what the reader is looking for, so no bar is too low to see.
    const height = Math.max(2, (count / most) * (plot.bottom - plot.top));
    const [start, end] = [from + bin * step, from + (bin + 1) * step];
    // prettier-ignore
    return count > 0 && html`<rect x="${x(start).toFixed(1)}" y="${(plot.bottom - height).toFixed(1)}" width="${(width * 0.86).toFixed(1)}" height="${height.toFixed(1)}"><title>${signed(start)} to ${signed(end)} ${unit}: ${formatCount(count, 'clip')}</title></rect>`;
  });
  const label = (value: number, y: number) =>
    html`<text x="${x(value).toFixed(1)}" y="${y}" text-anchor="middle">${signed(value)}</text>`;
  const lines = limits
    .filter(({ value }) => value >= from && value <= to)
    .map(({ title, value }) => {
      const at = x(value).toFixed(1);
      const line = html`<line x1="${at}" x2="${at}" y1="${plot.top - 4}" y2="${plot.bottom}" />`;
      return html`<g class="limit"><title>${title}</title>${line}${label(value, plot.top - 8)}</g>`;
    });
  const total = counts.reduce((sum, count) => sum + count, 0);
  return html`<figure class="card">
    <figcaption>${title} <small>${unit}</small></figcaption>
    <svg viewBox="0 0 ${plot.width} ${plot.height}" role="img" aria-label="${title} of ${formatCount(total, 'clip')}">
      <line x1="${plot.left}" x2="${plot.right}" y1="${plot.bottom}" y2="${plot.bottom}" />
      ${bars}${x.ticks(5).map((tick) => label(tick, plot.height - 3))}${lines}
    </svg>
  </figure>`;
}

export function distributionCharts({ distributions, thresholds }: AuditSummary): Markup[] {
  return distributions
    .filter(({ counts, from, to }) => to > from && counts.some((count) => count > 0))
    .map((each) =>
      histogram(
        each,
        thresholds.filter(({ name }) => each.thresholds.includes(name)),
      ),
    );
}

export function durationChart({ durations }: Overview): Markup | null {
  const first = durations[0];
  if (!first?.to) return null;
  const to = first.from + (first.to - first.from) * durations.length;
  const unit = durations.at(-1)!.to === null ? `s; the last bar is ${durations.at(-1)!.label}` : 's';
  const counts = durations.map(({ clips }) => clips);
  return histogram({ title: 'Duration', unit, from: first.from, to, counts, thresholds: [] }, []);
}

/** Null where no clip has a value. */
export function breakdownChart(title: string, { distinct, bars }: Breakdown): Markup | null {
  if (distinct === 0) return null;
  const shown = bars.slice(0, MOST_BARS);
  const most = Math.max(...shown.map(({ clips }) => clips));
  const hidden = distinct - shown.filter(({ label }) => label).length;
  const rows = shown.map(
    ({ label, clips, seconds }) =>
      html`<tr>
        <td>${label ? html`<bdi>${label}</bdi>` : html`<span class="muted">None</span>`}</td>
        <td class="bar">${shareBar(clips / most)}</td>
        <td class="number">${formatNumber(clips)}</td>
        <td class="number"><small>${seconds > 0 && formatDuration(seconds)}</small></td>
      </tr>`,
  );
  return html`<figure class="card">
    <figcaption>${title} <small>${formatNumber(distinct)}</small></figcaption>
    <table class="bars">
      ${rows}
    </table>
    ${hidden > 0 && html`<small>and ${formatNumber(hidden)} more</small>`}
  </figure>`;
}
