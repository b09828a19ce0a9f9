import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Hono } from 'hono';
import { getMimeType } from 'hono/utils/mime';
import * as z from 'zod';
import { AudioError } from '../audio/errors.ts';
import { auditIfAsked } from '../audit/for-filter.ts';
import { messageOf, UserError } from '../errors.ts';
import { installPaths } from '../install-paths.ts';
import { isCancellation } from '../jobs/job-board.ts';
import { FilterError, type Condition } from '../project/filter.ts';
import type { Engine } from './engine.ts';
import { createHandlers } from './handlers.ts';
import { requests, type Method } from './requests.ts';
import { encodeError, encodeResult } from './wire.ts';

/** wavesurfer.js needs inline styles, and plays from a Blob. Both hosts send this, so both are tested under it. */
const CONTENT_SECURITY_POLICY = [
  "default-src 'self'",
  "style-src 'self' 'unsafe-inline'",
  "img-src 'self' data: blob:",
  'media-src blob:',
  "connect-src 'self' blob:",
  "object-src 'none'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join('; ');

/** The page and the API, as one function from a Request to a Response (`app.fetch`). Hosts decide who may call it. */
export function createApp(engine: Engine): Hono {
  const handlers = createHandlers(engine);
  const app = new Hono();

  app.use(async (context, next) => {
    await next();
    context.header('Content-Security-Policy', CONTENT_SECURITY_POLICY);
    context.header('X-Content-Type-Options', 'nosniff');
    context.header('Referrer-Policy', 'no-referrer');
    context.header('Cache-Control', 'no-store');
  });

  app.post('/api/:method', async (context) => {
    const method = context.req.param('method') as Method;
    if (!Object.hasOwn(requests, method)) throw new UserError('bad-request', `There is no method "${method}".`);
    const parsed = requests[method].safeParse(await context.req.json().catch(() => undefined));
    if (!parsed.success) throw new UserError('bad-request', z.prettifyError(parsed.error));
    const { dataset, filter } = parsed.data as { dataset?: string; filter?: Condition[] };
    if (dataset !== undefined && filter) await auditIfAsked(engine.require({ dataset }).dataset, filter);
    return encodeResult(await handlers[method](parsed.data as never));
  });

  app.get('/:file?', async (context) => {
    const file = context.req.param('file') ?? 'index.html';
    if (!(await readdir(installPaths.page)).includes(file)) return context.notFound();
    return new Response(await readFile(join(installPaths.page, file)), {
      headers: { 'Content-Type': getMimeType(file) ?? 'application/octet-stream' },
    });
  });

  app.onError((error) => {
    if (error instanceof UserError) return encodeError(error);
    if (error instanceof AudioError) return encodeError({ code: 'bad-clip', message: error.message });
    if (error instanceof FilterError) return encodeError({ code: 'bad-request', message: error.message });
    if (isCancellation(error)) return encodeError({ code: 'cancelled', message: 'Cancelled.' });
    console.error(error);
    return encodeError({ code: 'internal', message: messageOf(error) });
  });
  return app;
}
