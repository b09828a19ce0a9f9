import { checkerOf } from '../align/checker.ts';
import type { HandlersOf } from './arguments.ts';
import { expandHome } from './browse.ts';
import type { checkRequests, CheckResponses } from './check-methods.ts';
import type { Engine } from './engine.ts';

export function checkHandlers(engine: Engine): HandlersOf<typeof checkRequests, CheckResponses> {
  const checker = (request: { dataset: string }) => checkerOf(engine.require(request).dataset);
  return {
    check: (request) => checker(request).check({ ...request, source: request.source && expandHome(request.source) }),
    checkSummary: (request) => engine.require(request).firstScreen.then(() => checker(request).summary()),
    clipScore: (request) => checker(request).scoreOf(request.id),
  };
}
