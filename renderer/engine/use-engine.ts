import { hashKey, keepPreviousData, useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import type { RequestOf } from '../../src/api/requests.ts';
import type { Responses } from '../../src/api/responses.ts';
import { ApiError } from '../../src/api/wire.ts';
import { api, queryClient } from './client.ts';
import { useDataset } from './status.ts';

const clips = ['revision'] as const;
const audio = ['readRevision', 'sound'] as const;
const both = ['revision', 'recipeRevision'] as const;

/**
 * What makes each method's answer out of date: counters in the dataset's status, and with 'sound' any edit to the
 * audio of the clip that the request's `id` names.
 */
const dependencies = {
  clips,
  clip: clips,
  problems: clips,
  overview: clips,
  audit: both,
  findings: both,
  clipFindings: both,
  textTable: clips,
  previewFix: both,
  history: clips,
  checkSummary: clips,
  clipScore: clips,
  clipAudio: audio,
  clipPeaks: audio,
  clipSpectrogram: audio,
  clipFeatures: [...audio, 'recipeRevision'],
  clipStoredFeatures: audio,
  clipModelInput: both,
  batches: both,
  batch: both,
  compareSamplers: both,
  planBuckets: both,
  previewExport: both,
  recordings: clips,
  recording: clips,
  previewSplit: clips,
  channelsCancel: clips,
  draftCounts: clips,
  previewCopy: both,
  copyThumbnail: both,
  resynthesiseCopy: [...audio, 'recipeRevision'],
} as const;

export type Question = keyof typeof dependencies;
export type QuestionOf<M extends Question> = Omit<RequestOf<M>, 'dataset'>;

export interface Answer<M extends Question> {
  /** The latest answer, which stays while its replacement is on the way. */
  data: Responses[M] | undefined;
  /** The request that `data` answers. */
  request: QuestionOf<M> | undefined;
  /** `data` answers an earlier request. */
  stale: boolean;
  error: Error | null;
  retry: () => void;
}

/** One cause tends to fail several questions, such as all those about a file that has gone. */
function retryFailed(): void {
  void queryClient.refetchQueries({ type: 'active', predicate: ({ state }) => state.status === 'error' });
}

/**
 * Reading the sources again cancels what was under way, which is then asked again. The revision tells this from a
 * cancellation by the user, which must stand.
 */
async function acrossRereads<T>(ask: () => Promise<T>, readRevision: number): Promise<T> {
  try {
    return await ask();
  } catch (error) {
    const now = error instanceof ApiError ? (await api('status', {})).dataset?.readRevision : undefined;
    if (now === undefined || now <= readRevision) throw error;
    return acrossRereads(ask, now);
  }
}

export const isCancelled = (error: Error | null) => error instanceof ApiError && error.code === 'cancelled';

const soundOf = ({ start, duration, channel, gainDb, dcOffset }: Responses['clip']) =>
  [start, duration, channel, gainDb, dcOffset].join();

/** Asks about the open dataset, and asks again when the answer may have changed. A null request asks nothing. */
export function useEngine<M extends Question>(method: M, request: QuestionOf<M> | null): Answer<M> {
  // A caller always names the same method, so it always has the same hooks.
  const isHeard = (dependencies[method] as readonly string[]).includes('sound');
  return (isHeard ? useAnswerOfSound : useAnswer)(method, request);
}

function useAnswerOfSound<M extends Question>(method: M, request: QuestionOf<M> | null): Answer<M> {
  const id = (request as { id?: string } | null)?.id;
  const clip = useAnswer('clip', id === undefined ? null : { id });
  const sound = id === undefined || clip.error ? '' : clip.data && !clip.stale ? soundOf(clip.data) : null;
  return useAnswer(method, request, sound);
}

/** `sound` is part of the answer's key. While it is null, the question waits. */
function useAnswer<M extends Question>(method: M, request: QuestionOf<M> | null, sound: string | null = ''): Answer<M> {
  const dataset = useDataset();
  const latest = dependencies[method].map((counter) => (counter === 'sound' ? '' : dataset[counter])).join();
  const [version, setVersion] = useState(latest);
  const query = useQuery({
    queryKey: ['dataset', dataset.key, method, request, version, sound],
    async queryFn({ signal }) {
      const ask = () => api(method, { ...request, dataset: dataset.key } as RequestOf<M>, signal);
      return { request: request!, data: await acrossRereads(ask, dataset.readRevision) };
    },
    enabled: request !== null && sound !== null,
    placeholderData: keepPreviousData,
    structuralSharing: false,
    // What is in the output folder changes without any revision.
    ...(method === 'previewExport' && { staleTime: 0, refetchOnWindowFocus: true }),
  });
  // Measuring raises the revision several times a second. Waiting for each answer lets a slow question finish.
  // Asking again would restart a job that the user has just cancelled.
  if (version !== latest && !query.isFetching && !isCancelled(query.error)) setVersion(latest);

  const answer = request === null ? undefined : query.data;
  return {
    data: answer?.data,
    request: answer?.request,
    stale: answer !== undefined && query.isPlaceholderData && hashKey([answer.request]) !== hashKey([request]),
    error: query.error,
    retry: retryFailed,
  };
}
