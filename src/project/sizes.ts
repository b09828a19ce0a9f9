// The sizes at which a dataset or an edit is handled another way. No result depends on them.

/** From this many clips on, a dataset has a snapshot and a search index, and an export keeps less. A smaller one is read in about the time that they take to write. */
export const LARGE_CLIPS = 20_000;

/** The rows that DuckDB compresses together. */
export const ROW_GROUP = 122_880;

/** Few enough that working on the text of one block holds nothing else up for longer than a frame. */
export const TEXT_BLOCK_PLACES = 4096;

/** An edit with more changes than this is written in parts. */
export const MOST_INLINE = 1000;

/** Few enough that reading a part again for the sake of one clip goes unnoticed. */
export const PART_CHANGES = 4096;

/** How many changes of a large edit DuckDB is handed in one statement. */
export const STAGED_AT_ONCE = 32_768;

/** From this many changes on, they are worth a checkpoint, and their clips are not named one by one. */
export const MANY_CHANGES = 5000;

/** From this many rows on, the column of transcripts is written anew: DuckDB keeps every text that an UPDATE ever set. Garbage is collected sooner, too. */
export const MANY_ROWS = 200_000;
