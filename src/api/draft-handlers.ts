// PLACEHOLDER
import type { HandlersOf } from './arguments.ts';
import type { draftRequests, DraftResponses } from './draft-methods.ts';
import type { Engine } from './engine.ts';

export function draftHandlers(engine: Engine) {
  void engine;
  return {} as HandlersOf<typeof draftRequests, DraftResponses>;
}
