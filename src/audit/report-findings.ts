// The report's list of findings. `html` escapes every value that is not itself made by `html`.
import { html } from 'hono/html';
import { describeCharacter } from '../text/characters.ts';
import type { Range } from '../text/code-points.ts';
import { strayInvisible } from '../text/invisible.ts';
import { formatCount, formatDuration, formatNumber } from '../units.ts';
import type { DiffRun, Finding, Severity } from './finding.ts';
import type { Markup } from './report-charts.ts';
import type { FindingGroup } from './summary.ts';

export type ReportedFinding = Finding & { text: string | null; seconds: number | null };

/** The rest of a group's findings are folded away. */
const OPEN_ROWS: Record<Severity, number> = { error: 10, warning: 5, info: 3 };
/** Of a long transcript, this many UTF-16 units show before the mark, in it and after it. */
const CONTEXT = 160;

const severityNames = { error: 'Error', warning: 'Warning', info: 'Note' };
export const badge = (severity: Severity): Markup => html`<span class="badge">${severityNames[severity]}</span>`;
export const anchorOf = ({ code, severity }: FindingGroup): string => `${code}-${severity}`;

/** With stand-ins for what cannot be seen, which also keeps a direction override from reaching the page. */
const visible = (text: string) =>
  text.replace(strayInvisible, (each) => (/[\u00a0\u202f\u3000]/.test(each) ? each : describeCharacter(each).display));
const head = (text: string) => (text.length > CONTEXT ? `${text.slice(0, CONTEXT).replace(/\p{Cs}$/u, '')}…` : text);
const tail = (text: string) => (text.length > CONTEXT ? `…${text.slice(-CONTEXT).replace(/^\p{Cs}/u, '')}` : text);

function transcript(text: string, range: Range | undefined): Markup {
  if (!range || range.end === range.start || range.end - range.start === text.length)
    return html`${visible(head(text))}`;
  const inside = head(text.slice(range.start, range.end));
  // A mark around nothing but a gap or a joiner would not show.
  const marked = /^[\p{Z}\p{C}]+$/u.test(inside)
    ? Array.from(inside, (each) => describeCharacter(each).display).join('')
    : visible(inside);
  return html`${visible(tail(text.slice(0, range.start)))}<mark>${marked}</mark>${visible(head(text.slice(range.end)))}`;
}

const MOST_RUNS = 80;

function diff(runs: DiffRun[]): Markup {
  const isSpaced = runs.some(({ text }) =>
    /[^\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\P{L}]/u.test(text),
  );
  const gap = isSpaced ? ' ' : '';
  const shown = runs.slice(0, MOST_RUNS).map(({ text, heard, isSame }) => {
    const [written, other] = [visible(head(text)), visible(head(heard))];
    if (isSame) return html`${written}${gap}`;
    return html`${written && html`<del>${written}</del>${gap}`}${other && html`<ins>${other}</ins>${gap}`}`;
  });
  return html`${shown}${runs.length > MOST_RUNS && '…'}`;
}

function row({ id, file, line, seconds, span, message, text, range, diff: runs, related }: ReportedFinding): Markup {
  const place = [
    seconds !== null && formatDuration(seconds),
    span && `at ${span.startSeconds.toFixed(2)}–${span.endSeconds.toFixed(2)} s`,
    id === null ? line !== null && `line ${formatNumber(line)}` : line !== null && `${file}:${line}`,
  ].filter(Boolean);
  const words = runs ? diff(runs) : text?.trim() ? transcript(text, range) : null;
  const others = related?.filter((other) => !message.includes(other)) ?? [];
  // prettier-ignore
  return html`<tr>
<td><code dir="auto">${visible(id ?? (file || 'The whole dataset'))}</code><small>${place.join(' · ')}</small></td>
<td><p>${message}</p>${others.length > 0 && html`<small>See also ${others.map((other, index) => html`${index > 0 && ', '}<bdi>${other}</bdi>`)}</small>`}${words && html`<p class="transcript${range ? '' : ' muted'}" dir="auto">${words}</p>`}</td>
</tr>`;
}

export function groupSection(group: FindingGroup, findings: ReportedFinding[]): Markup {
  const { title, code, severity, harm, advice, open, seconds, accepted, hasClips } = group;
  // Folding away a row or two would save nothing.
  const openRows = findings.length <= OPEN_ROWS[severity] + 2 ? findings.length : OPEN_ROWS[severity];
  const table = (rows: ReportedFinding[]) =>
    html`<table class="ruled clips">
      ${rows.map(row)}
    </table>`;
  const size = [
    formatCount(open, hasClips ? 'clip' : 'finding'),
    seconds > 0 && formatDuration(seconds),
    accepted > 0 && `${formatNumber(accepted)} more accepted`,
  ];
  const rest = findings.slice(openRows);
  const unlisted = open - findings.length;
  return html`<section class="card group ${severity}" id="${anchorOf(group)}">
    <header>
      ${badge(severity)}
      <h3>${title}</h3>
      <code class="muted">${code}</code><span class="muted">${size.filter(Boolean).join(' · ')}</span>
    </header>
    <dl>
      <dt>Why it matters</dt>
      <dd>${harm}</dd>
      <dt>What to do</dt>
      <dd>${advice}</dd>
      ${
        findings.some((each) => each.diff) &&
        html`<dt>Key</dt>
          <dd><del>only in the transcript</del> <ins>only in the prediction</ins></dd>`
      }
    </dl>
    ${table(findings.slice(0, openRows))}
    ${
      rest.length > 0 &&
      html`<details>
        <summary>${formatNumber(rest.length)} more</summary>
        ${table(rest)}
      </details>`
    }
    ${
      unlisted > 0 &&
      html`<p>
        <small
          >${formatNumber(unlisted)} milder ones are not listed here. <code>earmark audit --json</code> lists them
          all.</small
        >
      </p>`
    }
  </section>`;
}
