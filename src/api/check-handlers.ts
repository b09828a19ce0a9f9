import { checkerOf } from '../align/checker.ts';
import { keepTranscripts, spellNumbers } from '../align/edits.ts';
import type { HandlersOf } from './arguments.ts';
import type { checkRequests, CheckResponses } from './check-methods.ts';
import type { Engine } from './engine.ts';
import { modelSource } from './model-source.ts';

export function checkHandlers(engine: Engine): HandlersOf<typeof checkRequests, CheckResponses> {
  const checker = (request: { dataset: string }) => checkerOf(engine.require(request).dataset);
  return {
    check: (request) => checker(request).check({ ...request, source: request.source && modelSource(request.source) }),
    checkSummary: (request) =>
      engine
        .require(request)
        .lull()
        .then(() => checker(request).summary()),
    clipScore: (request) => checker(request).scoreOf(request.id),
    keepTranscript: (request) => keepTranscripts(engine.require(request).dataset, [request.id], request.keeps),
    async spellNumbers(request) {
      const { left, ...result } = await spellNumbers(engine.require(request).dataset, request.filter);
      return { ...result, left: left.length, leftIds: left.slice(0, 1000) };
    },
  };
}
