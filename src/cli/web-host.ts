import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { serve } from '@hono/node-server';
import { Hono } from 'hono';
import { getCookie, setCookie } from 'hono/cookie';
import { createApp } from '../api/app.ts';
import type { Engine } from '../api/engine.ts';
import { encodeError } from '../api/wire.ts';
import { hasCode, messageOf, UserError } from '../errors.ts';

/**
 * Any site that the user visits can send requests to loopback, and with DNS rebinding can read the answers. Such a
 * request names another Host or Origin. The port is free, because an SSH tunnel may forward from a different one.
 */
function isFromOwnPage(host: string | undefined, origin: string | undefined): boolean {
  return (
    /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i.test(host ?? '') &&
    (origin === undefined || origin === `http://${host}`)
  );
}

/** Serves the page and the API on loopback. The token keeps out other users of the same machine. */
export async function startWebHost(engine: Engine, port: number): Promise<{ url: string; close(): void }> {
  const token = randomBytes(24).toString('base64url');
  const isToken = (given = '') =>
    Buffer.byteLength(given) === token.length && timingSafeEqual(Buffer.from(given), Buffer.from(token));
  // Cookies ignore ports, so each server needs a name of its own.
  const cookieName = () => `earmark-${(server.address() as AddressInfo).port}`;

  const app = createApp(engine);
  const guarded = new Hono().all('*', async (context) => {
    const { req: request } = context;
    if (!isFromOwnPage(request.header('Host'), request.header('Origin')))
      return context.text('Earmark answers only its own page.', 403);
    const inQuery = isToken(request.query('token'));
    const inHeader = isToken(request.header('Authorization')?.replace(/^Bearer /, ''));
    if (!inQuery && !inHeader && !isToken(getCookie(context, cookieName()))) {
      const message = 'Open the address that "earmark serve" printed, with its token.';
      return request.path.startsWith('/api')
        ? encodeError({ code: 'unauthorised', message })
        : context.text(message, 401);
    }
    context.res = await app.fetch(request.raw);
    if (inQuery) setCookie(context, cookieName(), token, { httpOnly: true, sameSite: 'Strict' });
    return context.res;
  });

  const server = serve({ fetch: guarded.fetch, hostname: '127.0.0.1', port, overrideGlobalObjects: false }) as Server;
  await once(server, 'listening').catch((error: unknown) => {
    const cause = hasCode(error, 'EADDRINUSE') ? 'it is in use' : messageOf(error);
    throw new UserError('refused', `Earmark cannot listen on port ${port}: ${cause}. Choose another with --port.`);
  });
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/?token=${token}`,
    close: () => server.close().closeAllConnections(),
  };
}
