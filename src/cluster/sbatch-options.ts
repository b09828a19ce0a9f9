import { UserError } from '../errors.ts';

/** These would replace the scripts, or keep sbatch from answering with a job's id. */
const RESERVED = /^(--(wrap|chdir|test-only|wait|quiet)(=|$)|-[DWQ]|:$)/;

/** Words as a shell would divide them, with nothing expanded. */
function wordsOf(text: string): string[] {
  const word = /(?:[^\s'"]|'[^']*'|"[^"]*")+/g;
  if (text.replace(word, '').trim()) throw new UserError('bad-request', `A quote is not closed in: ${text}`);
  return (text.match(word) ?? []).map((each) => each.replace(/'([^']*)'|"([^"]*)"/g, '$1$2'));
}

/** The user's options for sbatch. Of `--array`, only the limit on tasks at a time is theirs, as in `--array=%20`. */
export function parseSbatchOptions(texts: string[]): { options: string[]; throttle: string } {
  const parsed = { options: [] as string[], throttle: '' };
  for (const word of texts.flatMap(wordsOf)) {
    const throttle = /^--array=(%\d+)$/.exec(word)?.[1];
    if (throttle) parsed.throttle = throttle;
    else if (/^(--array(=|$)|-a)/.test(word))
      throw new UserError(
        'bad-request',
        'Set the number of tasks with --parts, and how many run at once with --array=%N.',
      );
    else if (RESERVED.test(word)) throw new UserError('bad-request', `Earmark cannot pass ${word} on to sbatch.`);
    else parsed.options.push(word);
  }
  return parsed;
}
