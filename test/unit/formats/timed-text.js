export const srt = `1
00:00:04,000 --> 00:00:06,500
{\\an8}The <i>kettle</i>
is on.

2
00:00:07,000 --> 00:00:08,000
42
`;

export const vtt = `WEBVTT
Kind: captions

NOTE made by hand

intro
00:04.000 --> 00:06.500 align:start
<v Mira>The kettle is on.

00:07.000 --> 00:08.000
&#52;2
`;

export const rolling = `WEBVTT

00:00:01.000 --> 00:00:02.000
${' '}
we<00:00:01.200><c> left</c>

00:00:02.000 --> 00:00:02.010
we left
${' '}

00:00:02.010 --> 00:00:03.000
we left
we<00:00:02.200><c> left</c>

00:00:03.000 --> 00:00:03.010
we left
${' '}

00:00:03.010 --> 00:00:04.000
we left
early
`;

/** `tiers` gives each tier's intervals by its name. */
export function textGrid(tiers, isLong = true) {
  const field = (label, value) => (isLong ? `  ${label} = ${value} \n` : `${value}\n`);
  const string = (label, text) => field(label, `"${text.replaceAll('"', '""')}"`);
  const times = (start, end) => field('xmin', start) + field('xmax', end);
  const item = (label, at) => (isLong ? `${label} [${at + 1}]:\n` : '');
  const body = Object.entries(tiers).map(
    ([name, intervals], at) =>
      item('item', at) +
      string('class', 'IntervalTier') +
      string('name', name) +
      times(0, 9) +
      field('intervals: size', intervals.length) +
      intervals
        .map(([start, end, text], index) => item('intervals', index) + times(start, end) + string('text', text))
        .join(''),
  );
  return `File type = "ooTextFile"\nObject class = "TextGrid"\n\n${times(0, 9)}${isLong ? 'tiers? ' : ''}<exists>\n${field('size', body.length)}${body.join('')}`;
}

export const twoUtterances = [
  [0, 4, ''],
  [4, 6.5, 'The kettle\nis on.'],
  [6.5, 7, 'sil'],
  [7, 8, '42'],
];
