// PLACEHOLDER
import type { HandlersOf } from './arguments.ts';
import type { augmentRequests, AugmentResponses } from './augment-methods.ts';
import type { Engine } from './engine.ts';

export function augmentHandlers(engine: Engine) {
  void engine;
  return {} as HandlersOf<typeof augmentRequests, AugmentResponses>;
}
