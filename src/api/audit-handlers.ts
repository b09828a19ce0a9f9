// PLACEHOLDER
import type { HandlersOf } from './arguments.ts';
import type { auditRequests, AuditResponses } from './audit-methods.ts';
import type { Engine } from './engine.ts';

export function auditHandlers(engine: Engine) {
  void engine;
  return {} as HandlersOf<typeof auditRequests, AuditResponses>;
}
