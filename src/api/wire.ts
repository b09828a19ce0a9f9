// How a call travels: POST /api/<method> with JSON arguments. Both ends are here, so that they cannot drift apart.
import type { UserErrorCode } from '../errors.ts';
import type { Method, RequestOf } from './requests.ts';
import type { Responses } from './responses.ts';

const FIELDS_HEADER = 'Earmark-Fields';
const ERROR_HEADER = 'Earmark-Error';

export class ApiError extends Error {
  constructor(
    readonly code: UserErrorCode | 'cancelled' | 'unauthorised' | 'internal',
    message: string,
  ) {
    super(message);
  }
}

export function encodeResult(result: object | null): Response {
  if (!result || !('data' in result)) return jsonResponse(result, 200);
  const { data, ...fields } = result as { data: Uint8Array<ArrayBuffer> };
  const headers = { 'Content-Type': 'application/octet-stream', [FIELDS_HEADER]: encodeURI(JSON.stringify(fields)) };
  return new Response(data, { headers });
}

/** A refusal, such as of a broken clip, is an answer that the page shows. A browser would log any 4xx as an error. */
export function encodeError({ code, message }: Pick<ApiError, 'code' | 'message'>): Response {
  return jsonResponse({ code, message }, code === 'internal' ? 500 : code === 'unauthorised' ? 401 : 200, {
    [ERROR_HEADER]: code,
  });
}

function jsonResponse(value: unknown, status: number, headers = {}): Response {
  return new Response(JSON.stringify(value), { status, headers: { 'Content-Type': 'application/json', ...headers } });
}

/** A typed client over `fetch` or anything like it. Failures are thrown as ApiError. `data` owns its whole buffer. */
export function createClient(send: (url: string, init: RequestInit) => Response | Promise<Response>) {
  return async <M extends Method>(method: M, request: RequestOf<M>, signal?: AbortSignal): Promise<Responses[M]> => {
    const headers = { 'Content-Type': 'application/json' };
    const response = await send(`/api/${method}`, { method: 'POST', headers, body: JSON.stringify(request), signal });
    if (!response.ok || response.headers.has(ERROR_HEADER)) {
      const { code, message } = (await response.json()) as ApiError;
      throw new ApiError(code, message);
    }
    const fields = response.headers.get(FIELDS_HEADER);
    if (fields === null) return (await response.json()) as Responses[M];
    return { ...JSON.parse(decodeURI(fields)), data: new Uint8Array(await response.arrayBuffer()) } as Responses[M];
  };
}
