import { once } from 'node:events';
import { readFileSync, symlinkSync } from 'node:fs';
import { request } from 'node:http';
import { Server } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Engine } from '../../src/api/engine.ts';
import { requests } from '../../src/api/requests.ts';
import { startWebHost } from '../../src/cli/web-host.ts';
import { defaultSplitSettings } from '../../src/vad/settings.ts';
import { manifest, openApi, runtimeIn, scratch, wav, writeFile } from '../support/fixtures.js';

async function startHost() {
  const listen = vi.spyOn(Server.prototype, 'listen');
  const host = await startWebHost(new Engine(runtimeIn(scratch())), 0);
  const addresses = listen.mock.contexts.map((server) => server.address().address);
  listen.mockRestore();
  onTestFinished(() => host.close());
  const { port, search, searchParams } = new URL(host.url);
  /** The path is sent as it is written, without a URL parser's tidying. */
  async function send(method, path, headers = {}) {
    const sent = request({ host: '127.0.0.1', port, method, path, headers });
    const [response] = await once(sent.end(method === 'POST' ? '{}' : undefined), 'response');
    return { status: response.statusCode, body: (await response.toArray()).join('') };
  }
  return { url: host.url, addresses, port, search, token: searchParams.get('token'), send };
}

test('it listens on loopback alone, with a new token in the query of its address', async () => {
  const [first, second] = [await startHost(), await startHost()];
  expect(first.addresses).toEqual(['127.0.0.1']);
  expect(first.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/\?token=[\w-]{32}$/);
  expect((await first.send('POST', `/api/status${first.search}`)).status).toBe(200);
  expect((await first.send('POST', `/api/status${second.search}`)).status).toBe(401);
});

test('every method needs the token, and refuses another Host or Origin even with it', async () => {
  const { send, search, port, token } = await startHost();
  const statusOf = async (...args) => (await send(...args)).status;
  for (const path of Object.keys(requests).map((method) => `/api/${method}`)) {
    expect(await statusOf('POST', path), path).toBe(401);
    expect(await statusOf('POST', path + search, { host: `rebound.example:${port}` }), path).toBe(403);
    expect(await statusOf('POST', path + search, { origin: 'https://site.example' }), path).toBe(403);
  }
  for (const verb of ['GET', 'HEAD', 'PUT', 'DELETE', 'OPTIONS'])
    for (const path of ['/', '/page.js', '/api/', '/api/status', '/api/x/y', '//api/status', '/%61pi/status'])
      expect(await statusOf(verb, path), `${verb} ${path}`).toBe(401);
  for (const wrong of ['', token.slice(1), `${token}x`, 'é'.repeat(16)]) {
    const headers = { authorization: `Bearer ${wrong}`, cookie: `earmark-${port}=${wrong}` };
    expect(await statusOf('POST', `/api/status?token=${encodeURIComponent(wrong)}`, headers)).toBe(401);
  }
  for (const origin of ['null', 'http://127.0.0.1', `https://127.0.0.1:${port}`, `http://127.0.0.1:${port}.example`])
    expect(await statusOf('POST', `/api/status${search}`, { origin }), origin).toBe(403);
  for (const host of ['127.0.0.1.example', 'localhost.example', 'site.example'])
    expect(await statusOf('GET', `/${search}`, { host }), host).toBe(403);
});

test("a GET reaches only the page's own files", async () => {
  const { send, search } = await startHost();
  const secret = writeFile(join(scratch(), 'secret.txt'), 'x');
  expect((await send('GET', `/page.js${search}`)).status).toBe(200);
  const paths = ['/../cli.cjs', '/..%2Fcli.cjs', '/%2e%2e%5Ccli.cjs', '/page.js%00', '/api/status', secret];
  for (const path of [...paths, `/${encodeURIComponent(secret)}`])
    expect((await send('GET', path + search)).status, path).toBe(404);
});

/** Enough arguments for any method that takes a clip's id. */
const anyArguments = {
  ...{ filter: [], sort: null, columns: 10, startSeconds: 0, endSeconds: 0.1, level: 0, index: 0, start: 0, count: 9 },
  ...{ vad: 'webrtc', model: null, fromBlock: 0, augment: [], seed: 0, copy: 0, ...defaultSplitSettings },
  settings: defaultSplitSettings,
  keeps: true,
};

test('no method takes the path of a file outside the sources for an id', async () => {
  const outside = writeFile(join(scratch(), 'private.wav'), wav(8000));
  const folder = scratch();
  const { call } = await openApi(scratch(), manifest(folder, [{ name: 'a.wav', seconds: 0.5, text: 'a' }]));
  const text = writeFile(join(folder, 'text.txt'), 'a');
  const methods = Object.keys(requests).filter((method) => requests[method].shape?.id?.type === 'string');
  expect(methods.length).toBeGreaterThan(15);
  await call('audit', { filter: [] });
  for (const method of methods) {
    for (const id of [outside, `../${outside.split(/[\\/]/).slice(-2).join('/')}`]) {
      const answer = await call(method, { ...anyArguments, text, id }).catch((error) => error.message);
      expect(JSON.stringify(answer), method).toMatch(/no clip|^(null|\{"index":null\})$/i);
    }
  }
});

test('a dataset cannot name a file that is not audio and have its bytes served', async () => {
  const secret = writeFile(join(scratch(), 'key'), 'hush'.repeat(4000));
  const folder = scratch();
  symlinkSync(secret, join(folder, 'link.npz'));
  const names = [secret, `${secret}#0+16000`, `${secret}#0+16000@16000`, 'link.npz#0+16000@16000'];
  const path = manifest(folder, [{ name: 'a.wav', seconds: 0.5 }, ...names.map((name) => ({ name }))]);
  const kaldi = scratch();
  writeFile(join(kaldi, 'wav.scp'), `a ${secret}:0\nb cat ${secret}#0+16000@16000 |\nc ${secret}\n`);
  writeFile(join(kaldi, 'feats.scp'), `c ${secret}:4\n`);

  const { call } = await openApi(scratch(), path, kaldi);
  const { clips } = await call('clips', { filter: [], sort: null, offset: 0, limit: 100 });
  const [served, said] = [[], [await call('problems')]];
  for (const { id } of clips) {
    for (const method of ['clipAudio', 'clipStoredFeatures'])
      await call(method, { id }).then(
        () => served.push(id),
        (error) => said.push(error.message),
      );
  }
  expect(served).toEqual([expect.stringMatching(/a\.wav$/)]);
  await call('saveReport', { filter: [], path: join(folder, 'report.html') });
  expect(JSON.stringify(said) + readFileSync(join(folder, 'report.html'))).not.toContain('hush');
});

test('methods that take a path show nothing of a file that is not of their kind, and replace none', async () => {
  const content = 'hush:hush,hush\nhush:hush,hush\n';
  const secret = writeFile(join(scratch(), 'key'), content);
  const { call } = await openApi(scratch(), manifest(scratch(), [{ name: 'a.wav', seconds: 0.5, text: 'a' }]));
  const given = {
    ...anyArguments,
    ...{ id: 'a.wav', path: secret, folder: secret, source: secret, model: secret, text: secret, recipe: secret },
    ...{ from: null, to: secret, kind: 'ctc', language: null, redraft: true, isTrial: true, mapping: undefined },
    ...{ format: 'nemo', store: null, clipsPerShard: null, shardMegabytes: 1, augment: [`rir[source=${secret}]`] },
    ...{ vad: 'silero', settings: defaultSplitSettings, transcripts: 'drop' },
  };
  const takesPath = ({ shape = {} }) =>
    'path folder source model recipe to augment'.split(' ').some((key) => key in shape);
  // The first two are how a source is opened, and show its first rows. The third would need a cluster.
  const methods = Object.keys(requests).filter(
    (each) => takesPath(requests[each]) && !/^(open|previewMapping|submitExport)$/.test(each),
  );
  expect(methods.length).toBeGreaterThan(20);
  for (const method of methods) {
    const request = method === 'mapColumns' ? { path: secret, mapping: null } : given;
    const answer = await call(method, request).catch((error) => error.message);
    expect(JSON.stringify(answer), method).not.toMatch(/hush|Invalid input/);
  }
  expect(readFileSync(secret, 'utf8')).toBe(content);
});
