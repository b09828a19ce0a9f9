import { writeFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { ZLIB_HEADER, zlibFooter, type Adler } from '../formats/tfrecord/zlib-stream.ts';
import { TAR_FOOTER } from '../formats/webdataset/write.ts';
import type { Recipe } from '../recipes/schema.ts';
import type { ExportFormat } from './options.ts';
import type { EncodedRecord } from './parcel.ts';
import type { ShardSummary } from './report.ts';

const extensions: Record<ExportFormat, string> = { tfrecord: 'tfrecord', webdataset: 'tar', npz: 'npz' };
const NOTHING = new Uint8Array();

/** A run of records that share shards: one split. */
export interface Series {
  /** Safe in a file name, and unlike any other series' in any letter case. */
  name: string;
  /** The most records in its shard of this number. */
  recordLimit(shard: number): number;
}

interface Shard extends ShardSummary {
  series: Series;
  index: number;
  records: number;
  adlers: Adler[];
}

/** Matches every name that a shard of this export could have, so that readers' wildcards find no strangers either. */
export function shardNamePattern({ shards }: Recipe, format: ExportFormat): RegExp {
  const name = shards.fileName.replaceAll('{split}', '[\\w-]+').replace(/\{(index|number)\}/g, '\\d+');
  return new RegExp(`^${name}\\.${extensions[format]}$`, 'i');
}

/** Returns a function that gives each split a name of its own for files. */
export function seriesNamer({ shards }: Recipe): (split: string | null) => string {
  const taken = new Set<string>();
  return (split) => {
    const base = split?.replace(/[^\w-]+/g, '_').slice(0, 60) || shards.defaultSplit;
    let name = base;
    for (let number = 2; taken.has(name.toLowerCase()); number++) name = `${base}_${number}x`;
    taken.add(name.toLowerCase());
    return name;
  };
}

/** Decides which shard each record goes in, and where. It makes the files; workers fill them. */
export class ShardLayout {
  private readonly shards: Shard[] = [];
  private readonly isZlib: boolean;

  constructor(
    private readonly folder: string,
    private readonly recipe: Recipe,
    private readonly format: ExportFormat,
    private readonly maxBytes: number,
  ) {
    this.isZlib = format === 'tfrecord' && recipe.shards.compression === 'zlib';
  }

  /** Records must come in order. */
  place(series: Series, record: EncodedRecord, clips: number): { path: string; offset: number } {
    let shard = this.shards.at(-1);
    if (shard?.series !== series) shard = this.startShard(series, 0);
    else if (
      shard.records >= series.recordLimit(shard.index) ||
      shard.bytes + record.bytes + TAR_FOOTER.length > this.maxBytes
    ) {
      shard = this.startShard(series, shard.index + 1);
    }
    const offset = shard.bytes;
    shard.bytes += record.bytes;
    shard.records++;
    shard.clips += clips;
    if (record.adler) shard.adlers.push(record.adler);
    return { path: join(this.folder, shard.file), offset };
  }

  /** Once every record has been written: ends each file, and waits until it is on disk. */
  async finish(): Promise<ShardSummary[]> {
    const summaries = [];
    for (const { file, clips, bytes, adlers } of this.shards) {
      const footer = this.isZlib ? zlibFooter(adlers) : this.format === 'webdataset' ? TAR_FOOTER : NOTHING;
      const handle = await open(join(this.folder, file), 'a');
      try {
        await handle.appendFile(footer);
        await handle.datasync();
      } finally {
        await handle.close();
      }
      summaries.push({ file, clips, bytes: bytes + footer.length });
    }
    return summaries;
  }

  private startShard(series: Series, index: number): Shard {
    const parts: Record<string, string> = {
      split: series.name,
      index: String(index).padStart(5, '0'),
      number: String(index + 1),
    };
    const file = `${this.recipe.shards.fileName.replace(/\{(\w+)\}/g, (_, part: string) => parts[part]!)}.${extensions[this.format]}`;
    const header = this.isZlib ? ZLIB_HEADER : NOTHING;
    writeFileSync(join(this.folder, file), header, { flag: 'wx' });
    const shard = { file, clips: 0, bytes: header.length, series, index, records: 0, adlers: [] };
    this.shards.push(shard);
    return shard;
  }
}
