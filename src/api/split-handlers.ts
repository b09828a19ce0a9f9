// PLACEHOLDER
import type { HandlersOf } from './arguments.ts';
import type { splitRequests, SplitResponses } from './split-methods.ts';
import type { Engine } from './engine.ts';

export function splitHandlers(engine: Engine) {
  void engine;
  return {} as HandlersOf<typeof splitRequests, SplitResponses>;
}
