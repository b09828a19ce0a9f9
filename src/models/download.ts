// The only code that uses the network. It runs when the user asks for a model, and at no other time.
import { createHash, randomUUID } from 'node:crypto';
import { createWriteStream, existsSync } from 'node:fs';
import { link, mkdir, rename, rm, symlink } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { pipeline } from 'node:stream/promises';
import writeFileAtomic from 'write-file-atomic';
import { messageOf, UserError } from '../errors.ts';
import type { Job, JobBoard } from '../jobs/job-board.ts';
import {
  adviceOn,
  chooseFiles,
  describeFiles,
  isHubName,
  noSuchFolder,
  repositoryFolder,
  type ModelKind,
} from './model.ts';

const ANSWER_TIMEOUT_MS = 20_000;
/** A commit or a file's digest. Each becomes a name in the cache. */
const DIGEST = /^([0-9a-f]{40}|[0-9a-f]{64})$/;

interface HubFile {
  path: string;
  bytes: number;
  /** SHA-256 for a large file, and otherwise Git's SHA-1. */
  digest: string;
}

/** What a download would fetch, to show before it starts. */
export interface ModelOffer {
  hubName: string;
  hubUrl: string;
  commit: string;
  files: HubFile[];
  bytes: number;
  /** Where it will be kept. */
  folder: string;
}

function unavailable(kind: ModelKind, hubName: string, reason: string): UserError {
  return new UserError(
    'refused',
    `${hubName} could not be fetched: ${reason}.${noSuchFolder(kind, hubName)} To work without the hub, put ${describeFiles(kind)} in a folder, and choose that folder as the model.`,
  );
}

function reasonOf(error: unknown, hubUrl: string): string {
  const { statusCode, cause } = error as { statusCode?: number; cause?: unknown };
  if (statusCode === 401 || statusCode === 404) return `${hubUrl} has no such public model`;
  return statusCode ? `${hubUrl} answered with status ${statusCode}` : `${messageOf(cause ?? error)} (${hubUrl})`;
}

/** Asks the hub for the names and sizes of the files. It fetches none of them. */
export async function offerModel(kind: ModelKind, hubName: string): Promise<ModelOffer> {
  if (!isHubName(hubName)) throw new UserError('bad-request', `"${hubName}" is not a name such as ${kind.hubName}.`);
  const { HF_ENDPOINT, HF_HUB_OFFLINE = '' } = process.env;
  if (/^(1|on|yes|true)$/i.test(HF_HUB_OFFLINE)) throw unavailable(kind, hubName, 'HF_HUB_OFFLINE is set');
  const hubUrl = (HF_ENDPOINT || 'https://huggingface.co').replace(/\/+$/, '');
  const signal = AbortSignal.timeout(ANSWER_TIMEOUT_MS);
  const client = { hubUrl, fetch: ((url, init) => fetch(url, { ...init, signal })) as typeof fetch };
  const listed = new Map<string, HubFile>();
  let commit: string;
  try {
    const { listFiles, modelInfo } = await import('./hub-client.ts');
    ({ sha: commit } = await modelInfo({ ...client, name: hubName, revision: 'main', additionalFields: ['sha'] }));
    for await (const file of listFiles({ ...client, repo: hubName, revision: commit, recursive: true }))
      listed.set(file.path, { path: file.path, bytes: file.size, digest: file.lfs?.oid ?? file.oid ?? '' });
  } catch (error) {
    throw unavailable(kind, hubName, reasonOf(error, hubUrl));
  }
  const chosen = chooseFiles(kind, (path) => listed.has(path));
  if (!chosen)
    throw new UserError(
      'bad-request',
      `${hubName} is not ${kind.title}: it lacks ${describeFiles(kind)}.${adviceOn(kind, hubName)}`,
    );
  const files = [...new Set([...Object.values(chosen), ...(kind.extras ?? [])])].flatMap(
    (path) => listed.get(path) ?? [],
  );
  if (![commit, ...files.map(({ digest }) => digest)].every((digest) => DIGEST.test(digest)))
    throw unavailable(kind, hubName, `${hubUrl} gave no checksums`);
  const bytes = files.reduce((sum, file) => sum + file.bytes, 0);
  return { hubName, hubUrl, commit, files, bytes, folder: repositoryFolder(hubName) };
}

/** The blob takes its name only once its checksum is right, so an interrupted download is never taken for a model. */
async function fetchBlob(url: string, file: HubFile, blob: string, signal: AbortSignal, onBytes: (n: number) => void) {
  const response = await fetch(url, { signal });
  if (!response.ok) throw Object.assign(new Error(response.statusText), { statusCode: response.status });
  const hash = file.digest.length === 64 ? createHash('sha256') : createHash('sha1').update(`blob ${file.bytes}\0`);
  const partial = `${blob}.${randomUUID()}.incomplete`;
  async function* hashed() {
    for await (const chunk of response.body as AsyncIterable<Uint8Array>) {
      hash.update(chunk);
      onBytes(chunk.length);
      yield chunk;
    }
  }
  try {
    await mkdir(dirname(blob), { recursive: true });
    await pipeline(hashed, createWriteStream(partial, { flush: true }));
    if (hash.digest('hex') !== file.digest) throw new Error(`${file.path} arrived with the wrong checksum`);
    await rename(partial, blob);
  } finally {
    await rm(partial, { force: true });
  }
}

/** Afterwards `findModel` finds it. */
export function downloadModel(jobs: JobBoard, kind: ModelKind, offer: ModelOffer): Promise<void> {
  return jobs.run(`Downloading ${kind.title}`, 'kB', (job) => fetchFiles(kind, offer, job));
}

async function fetchFiles(kind: ModelKind, offer: ModelOffer, job: Job): Promise<void> {
  const { hubName, hubUrl, commit, folder } = offer;
  let done = 0;
  const onBytes = (bytes: number) => job.progress(Math.ceil((done += bytes) / 1000), Math.ceil(offer.bytes / 1000));
  try {
    for (const file of offer.files) {
      const blob = join(folder, 'blobs', file.digest);
      if (existsSync(blob)) onBytes(file.bytes);
      else await fetchBlob(`${hubUrl}/${hubName}/resolve/${commit}/${file.path}`, file, blob, job.signal, onBytes);
      const pointer = join(folder, 'snapshots', commit, file.path);
      await mkdir(dirname(pointer), { recursive: true });
      await rm(pointer, { force: true });
      // Windows allows symbolic links only in developer mode.
      await symlink(relative(dirname(pointer), blob), pointer).catch(() => link(blob, pointer));
    }
    await mkdir(join(folder, 'refs'), { recursive: true });
    await writeFileAtomic(join(folder, 'refs', 'main'), commit);
  } catch (error) {
    job.signal.throwIfAborted();
    throw unavailable(kind, hubName, reasonOf(error, hubUrl));
  }
}
