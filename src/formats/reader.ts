import type { OutputFile } from '../export/writer.ts';
import type { Listing } from './folder/walk.ts';
import type { ManifestHead } from './manifest.ts';
import type { Correction, Source, SourceBatch } from './source.ts';

/** What a dataset format does. It has whichever ways of being recognised suit it. Formats are asked in the registry's order. */
export interface Reader {
  /** The sources of this format that a folder is. It must be quick, and give none where the folder is something else. */
  find?(folder: Listing): Promise<Source[]>;
  /** The source that a file is, or is part of, by its name or first bytes. Asked before the file is read as text. */
  claim?(file: string): Promise<Source | null>;
  /** For a format that is one text file. `named` is true when the user chose this very file, not its folder. */
  recognise?(head: ManifestHead, named: boolean): boolean;
  /** Batches of any size. `path` is `source.path`. */
  read(path: string, source: Source): AsyncGenerator<SourceBatch>;
  /**
   * The source's own text files with corrections made and everything else kept, to be saved in `folder`. A corrected
   * transcript that the format cannot hold is a UserError that names the clip.
   */
  rewrite?(source: Source, corrections: Correction[], folder: string): Promise<OutputFile[]>;
}
