/** The window's colours. Paper is always light. */
export const reportStyle = `
:root {
  color-scheme: light dark;
  --page: #f5f5f3; --surface: #fff; --line: #e5e5e1; --text: #1b1d20; --muted: #585d65; --bar: #3a9f98;
  --good: #0b7670; --good-soft: #e1f2f0; --error: #bb3329; --error-soft: #fcebe9;
  --warning: #96540a; --warning-soft: #fdf2df; --warning-bar: #e08a2b;
  --info: #585d65; --info-soft: #ececea; --info-bar: #a9adb4;
}
@media screen and (prefers-color-scheme: dark) {
  :root {
    --page: #131416; --surface: #1c1d21; --line: #2e3035; --text: #e6e7e9; --muted: #a4a8b0;
    --good: #55c7bd; --good-soft: #183533; --error: #f4867c; --error-soft: #39201f;
    --warning: #eeb262; --warning-soft: #3a2d17; --warning-bar: #e39a45;
    --info: #a4a8b0; --info-soft: #2c2e33; --info-bar: #686d76;
  }
}
.good { --tone: var(--good); --soft: var(--good-soft); --fill: var(--bar); }
.error { --tone: var(--error); --soft: var(--error-soft); --fill: var(--error); }
.warning { --tone: var(--warning); --soft: var(--warning-soft); --fill: var(--warning-bar); }
.info { --tone: var(--info); --soft: var(--info-soft); --fill: var(--info-bar); }

* { box-sizing: border-box; }
body {
  max-width: 1080px; margin: 0 auto; padding: 40px 24px; background: var(--page); color: var(--text);
  font: 14px/1.5 Inter, system-ui, -apple-system, 'Segoe UI', sans-serif; font-variant-numeric: tabular-nums;
  overflow-wrap: anywhere; print-color-adjust: exact; -webkit-print-color-adjust: exact;
}
h1, h2, h3, p, dl, dd, figure { margin: 0; }
h1 { font-size: 28px; line-height: 1.25; letter-spacing: -0.02em; }
h2 { margin: 36px 0 12px; font-size: 18px; letter-spacing: -0.01em; }
h3 { font-size: 15px; }
a { color: inherit; text-decoration: none; }
a:hover { text-decoration: underline; }
code { font: 12px ui-monospace, Menlo, Consolas, monospace; }
small, dt, th, footer, .muted { color: var(--muted); font-weight: 400; }
small, th, footer { font-size: 12px; }
footer { margin-top: 32px; }
.brand { color: var(--good); font-size: 12px; font-weight: 600; letter-spacing: 0.06em; text-transform: uppercase; }
.card { padding: 16px 20px; border: 1px solid var(--line); border-radius: 10px; background: var(--surface); }
.verdict { margin: 20px 0 12px; padding: 16px 20px; border-radius: 10px; background: var(--soft); }
.verdict strong { display: block; color: var(--tone); font-size: 18px; }
.totals, .charts { display: grid; gap: 12px; }
.totals { grid-template-columns: repeat(auto-fit, minmax(140px, 1fr)); }
.totals b { display: block; color: var(--tone); font-size: 26px; font-weight: 600; line-height: 1.3; }
.charts { grid-template-columns: repeat(auto-fill, minmax(290px, 1fr)); }
figcaption { margin-bottom: 8px; font-weight: 600; }
.badge {
  padding: 1px 8px; border-radius: 10px; background: var(--soft); color: var(--tone);
  font-size: 12px; font-weight: 600; white-space: nowrap;
}

svg { display: block; width: 100%; overflow: visible; }
svg rect { fill: var(--fill, var(--bar)); }
svg text { fill: var(--muted); font-size: 10.5px; }
svg line { stroke: var(--line); }
svg .limit line { stroke: var(--warning); stroke-dasharray: 3 3; }
svg .limit text { fill: var(--warning); font-weight: 600; }

table { width: 100%; border-collapse: collapse; }
th, td { padding: 6px 12px 6px 0; text-align: start; }
th:last-child, td:last-child { padding-right: 0; }
.number { width: 1%; text-align: end; white-space: nowrap; }
.bars td { padding-block: 4px; }
.bars .bar { width: 34%; }
.bars .kind { width: 1%; white-space: nowrap; }
.ruled td { border-top: 1px solid var(--line); vertical-align: top; }
.clips { table-layout: fixed; }
.clips td { padding-block: 9px; }
.clips td:first-child { width: 30%; }
.clips small { display: block; }

.group { margin-bottom: 12px; }
.group header { display: flex; flex-wrap: wrap; align-items: baseline; gap: 4px 10px; }
.group header > :last-child { margin-left: auto; }
.group dl { display: grid; grid-template-columns: max-content 1fr; gap: 2px 16px; margin: 10px 0 14px; }
summary { padding-top: 10px; border-top: 1px solid var(--line); color: var(--good); cursor: pointer; }
details[open] summary { padding-bottom: 10px; }
.transcript { width: fit-content; margin-top: 3px; white-space: pre-wrap; }
mark, del, ins { border-radius: 3px; }
del, ins { padding: 0 2px; }
mark { background: var(--soft); box-shadow: inset 0 -2px var(--fill); color: inherit; }
del { background: var(--error-soft); color: var(--error); }
ins { background: var(--good-soft); color: var(--good); text-decoration: none; }

@media (max-width: 640px) {
  body { padding: 20px 12px; }
  .bars .wide { display: none; }
  .bars .bar { width: 16%; }
  .clips td { display: block; width: auto !important; }
  .clips td + td { padding-top: 0; border: 0; }
}
@media print {
  :root { color-scheme: light; }
  body { max-width: none; padding: 0; background: none; font-size: 12px; }
  tr, figure, .totals { break-inside: avoid; }
  h2, .group header, .group dl { break-after: avoid; }
  .group { padding: 12px 0 0; border: 0; }
  details::details-content { content-visibility: visible; }
}
`;
