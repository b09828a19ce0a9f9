import { embeddedPath } from '../../audio/embedded.ts';
import { failure } from '../shards/reader.ts';
import { ShardFile, type Extent } from '../shards/shard-file.ts';
import type { SourceProblem } from '../source.ts';
import { tarMembers, type Member } from './read.ts';

/** The members that can be reached, and why any others cannot. */
export function listTar(path: string): { members: Member[]; problems: SourceProblem[] } {
  const members: Member[] = [];
  let file: ShardFile | undefined;
  try {
    for (const member of tarMembers((file = new ShardFile(path)))) members.push(member);
    return { members, problems: [] };
  } catch (error) {
    return { members, problems: failure(path, error).problems };
  } finally {
    file?.close();
  }
}

/** Names a whole file that lies in a tar. */
export function memberPath(tar: string, { offsetBytes, sizeBytes }: Extent): string {
  return embeddedPath(tar, { offsetBytes, sizeBytes, sampleRateHz: null });
}
