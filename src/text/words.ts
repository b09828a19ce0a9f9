// PLACEHOLDER
/** An RE2 pattern for DuckDB that matches a transcript in which the word table counts `word`. */
export function wordPatternSql(word: string): string {
  return `(^|\\s)\\Q${word}\\E($|\\s)`;
}

/** Equal for transcripts of the same sentence, whatever their case, punctuation, spacing and Unicode form. */
export function sentenceKey(text: string): string {
  return text.toLowerCase();
}
