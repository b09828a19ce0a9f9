// PLACEHOLDER
import type { HandlersOf } from './arguments.ts';
import type { checkRequests, CheckResponses } from './check-methods.ts';
import type { Engine } from './engine.ts';

export function checkHandlers(engine: Engine) {
  void engine;
  return {} as HandlersOf<typeof checkRequests, CheckResponses>;
}
