// Each URL here, and the model hub, lead to one listener on loopback that counts its connections.
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { cliIn, manifest, scratch, writeFile } from '../support/fixtures.js';

async function startListener() {
  const server = createServer((_, response) => response.writeHead(404).end()).listen(0, '127.0.0.1');
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, 'listening');
  const listener = { url: `http://127.0.0.1:${server.address().port}`, connections: 0 };
  server.on('connection', () => listener.connections++);
  return listener;
}

test('only a request for a model touches the network, whatever a dataset names', async () => {
  const listener = await startListener();
  const [url, folder, kaldi, lhotse] = [`${listener.url}/a.wav`, scratch(), scratch(), scratch()];
  const ran = join(folder, 'ran');
  const hls = `#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n${url}\n#EXT-X-ENDLIST\n`;
  const playlists = {
    'list.m3u8': hls,
    'hls.mp3': hls,
    'concat.wav': `ffconcat version 1.0\nfile '${url}'\n`,
    'dash.m4a': `<MPD profiles="urn:mpeg:dash:profile:isoff-on-demand:2011"><BaseURL>${url}</BaseURL></MPD>`,
  };
  for (const [name, content] of Object.entries(playlists)) writeFile(join(folder, name), content);
  const names = [url, `async:${url}`, `concat:${url}|${url}`, `pipe:curl ${url}`, ...Object.keys(playlists)];
  const rows = [{ name: 'a.wav', seconds: 0.5, text: 'a' }, ...names.map((name) => ({ name, text: 'b' }))];
  const commands = [`curl ${url}`, `ffmpeg -i ${url} -f wav -`, `touch ${ran}`, `cat $(touch ${ran})`];
  writeFile(join(kaldi, 'wav.scp'), commands.map((command, at) => `u${at} ${command} |\n`).join(''));
  const recordings = [{ type: 'url', source: url }, ...commands.map((source) => ({ type: 'command', source }))].map(
    (source, id) => ({ id: `r${id}`, sources: [{ ...source, channels: [0] }], sampling_rate: 16_000, duration: 1 }),
  );
  writeFile(join(lhotse, 'recordings.jsonl'), recordings.map((row) => `${JSON.stringify(row)}\n`).join(''));
  const paths = [manifest(folder, rows), kaldi, lhotse];

  const proxies = Object.fromEntries(['http_proxy', 'https_proxy'].map((name) => [name, listener.url]));
  const earmark = cliIn(scratch(), {
    ...proxies,
    HF_ENDPOINT: listener.url,
    HF_HUB_CACHE: scratch(),
    HF_HUB_OFFLINE: '',
  });
  async function run(...args) {
    const child = earmark.start(...args);
    const texts = await Promise.all([child.stdout.toArray(), child.stderr.toArray()]);
    return texts.flat().join('');
  }

  const findings = (await run('audit', ...paths, '--json'))
    .split('\n')
    .filter((line) => /"severity":"error"/.test(line));
  expect(findings).toHaveLength(names.length + commands.length + recordings.length);
  expect(await run('export', ...paths, '--format', 'webdataset', '-o', join(scratch(), 'out'))).toContain('Wrote 1 of');
  for (const command of [
    ['draft', '--redraft'],
    ['split', '--vad', 'silero'],
  ])
    expect(await run(...command, paths[0]), command[0]).toContain('has not been downloaded');
  expect([listener.connections, existsSync(ran)]).toEqual([0, false]);

  expect(await run('model', 'silero', '--download')).toContain('no such public model');
  expect(listener.connections).toBeGreaterThan(0);
});
