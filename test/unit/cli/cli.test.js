import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { expect, test } from 'vitest';
import { cliIn, demoPath, manifest, numberedRows, scratch } from '../../support/fixtures.js';

function setUp(rows = numberedRows(10)) {
  const folder = scratch();
  return { folder, path: manifest(folder, rows), earmark: cliIn(scratch()) };
}

async function serve(earmark, path) {
  const server = earmark.start('serve', path);
  const [url] = await once(createInterface(server.stdout), 'line');
  return { server, url: new URL(url) };
}

test('ls prints a line of JSON for each clip, and bad rows apart', () => {
  const { earmark, path, folder } = setUp([
    { name: 'a.wav', seconds: 1.5, duration: 9, text: 'x\u001b[2J', speaker: 7 },
    'oops',
  ]);
  const listed = earmark('ls', path, '--json');
  const clip = {
    id: 'a.wav',
    audio: join(folder, 'a.wav'),
    start: 0,
    duration: 1.5,
    sampleRate: 16000,
    channels: 1,
    speaker: '7',
    split: null,
    label: null,
    excluded: false,
  };
  expect(listed.json()).toMatchObject([clip]);
  expect([listed.status, listed.stderr]).toEqual([1, expect.stringContaining(`${path}:2: `)]);
  expect(earmark('ls', path).stdout).toContain('x\\x1b[2J');
});

test('edit, undo and redo show in ls', () => {
  const { earmark, path } = setUp();
  const state = () =>
    earmark('ls', path, '--where', 'id=3.wav', '--where', 'duration>0', '--json')
      .json()
      .map(({ text, excluded }) => [text, excluded]);
  expect(earmark('edit', path, '3.wav', '--text', '', '--exclude').status).toBe(0);
  expect(state()).toEqual([['', true]]);
  earmark('edit', path, '--undo');
  expect(state()).toEqual([['clip 3', false]]);
  earmark('edit', path, '--redo');
  expect(state()).toEqual([['', true]]);
});

test('batches gives padding that can be worked out by hand', () => {
  const { earmark, path } = setUp([1, 3, 2, 2, 1].map((seconds, n) => ({ name: `${n}.wav`, seconds, text: 'a' })));
  const run = (...args) => earmark('batches', path, '--json', ...args).json()[0];
  const inOrder = run('--sampler', 'in-order', '--batch-size', '2', '--set', 'batching.shuffleBatches=false');
  expect(inOrder.batches[0]).toMatchObject({ ids: ['0.wav', '1.wav'], realFrames: 64_000, paddedFrames: 96_000 });
  expect(inOrder.padding).toBeCloseTo(2 / 11, 12);
  expect(run('--recipe', 'coqui-stt', '--max-seconds', '100')).toMatchObject({ clips: 5, dropped: [] });
  expect(run('--recipe', 'coqui-stt', '--compare').samplers.find(({ sampler }) => sampler === 'buckets')).toMatchObject(
    {
      sampler: 'buckets',
      totals: { clips: 5 },
    },
  );
  expect(run('--recipe', 'coqui-stt', '--batch-size', '2')).toMatchObject({ padding: 0, dropped: ['1.wav'] });
  expect(Math.max(...run('--max-seconds', '4').batches.map(({ paddedFrames }) => paddedFrames))).toBeLessThanOrEqual(
    64_000,
  );
});

test('export exits 1 for faults in the data, and 0 for clips that the user excluded', () => {
  const { earmark, path } = setUp();
  earmark('edit', path, '0.wav', '--exclude');
  const clean = earmark('export', path, '--format', 'webdataset', '-o', scratch(), '--json');
  expect([clean.status, clean.json()[0].clips]).toEqual([0, { total: 10, written: 9, leftOut: 1 }]);
  expect(earmark('export', demoPath, '--format', 'tfrecord', '-o', scratch()).status).toBe(1);
});

test('what cannot run exits 2 and says why, with nothing on standard output', () => {
  const { earmark, path, folder } = setUp();
  const audio = join(folder, '0.wav');
  const before = readFileSync(audio);
  const cases = [
    [['ls', join(folder, 'nowhere')], /nowhere/],
    [['ls', path, '--where', 'length>3'], /no field "length"/],
    [['edit', path, '0.wav'], /--text/],
    [['edit', path, 'other', '--exclude'], /No clip has the id "other"/],
    [['export', path, '--format', 'zip', '-o', folder], /webdataset, tfrecord/],
    [['export', path, '--format', 'tfrecord', '--store', 'features', '-o', folder], /makes no features/],
    [['export', path, '--format', 'tfrecord', '-o', audio], /not a folder/],
    [['export', path, '--format', 'npz', '--recipe', 'hubert', '-o', folder], /needs frame labels/],
    [['batches', path, '--recipe', 'wisper'], /no recipe "wisper".*whisper/],
    [['batches', path, '--set', 'batching.size=3'], /batching\.size/],
    [['batches', path, '--sampler', 'sorted', '--max-seconds', '9'], /does not use --max-seconds/],
    [['features', audio, '--recipe', 'coqui-stt', '-o', audio], /not a \.npy file/],
    [['features', path, '--recipe', 'coqui-stt', '-o', join(folder, 'x.npy')], /manifest\.jsonl: /],
  ];
  for (const [args, message] of cases) {
    expect(earmark(...args, '--json'), args.join(' ')).toMatchObject({
      status: 2,
      stdout: '',
      stderr: expect.stringMatching(message),
    });
  }
  expect(readFileSync(audio)).toEqual(before);
  expect(readdirSync(folder)).toHaveLength(11);
});

test('every command has help, and doctor finds this installation whole', () => {
  const earmark = cliIn(scratch());
  for (const command of ['ls', 'edit', 'features', 'batches', 'export', 'recipe', 'serve', 'doctor']) {
    expect(earmark(command, '--help')).toMatchObject({
      status: 0,
      stdout: expect.stringContaining(`Usage: earmark ${command}`),
    });
  }
  const doctor = earmark('doctor', '--json');
  expect([doctor.status, doctor.json()[0].decoders.map(({ available }) => available)]).toEqual([0, [true, true]]);
});

test('serve answers only its own page, with the token', async () => {
  const { earmark, path } = setUp();
  const { url } = await serve(earmark, path);
  const statusOf = async (route, headers) => {
    const [response] = await once(request(new URL(route, url), { method: 'POST', headers }).end('{}'), 'response');
    response.resume();
    return response.statusCode;
  };
  const page = await fetch(url);
  const cookie = page.headers.get('set-cookie').split(';')[0];
  expect([url.hostname, page.headers.get('content-security-policy')]).toEqual([
    '127.0.0.1',
    expect.stringContaining("default-src 'self'"),
  ]);
  expect(await statusOf('/api/status', { cookie })).toBe(200);
  expect(await statusOf(`/api/status${url.search}`, {})).toBe(200);
  expect(await statusOf('/api/status', {})).toBe(401);
  expect(await statusOf('/api/anything?token=wrong', {})).toBe(401);
  expect(await statusOf('/api/status', { cookie, origin: 'http://127.0.0.1:1' })).toBe(403);
  expect(await statusOf('/api/status', { cookie, host: 'rebound.example' })).toBe(403);
});

test('an edit that was acknowledged survives kill -9', async () => {
  const { earmark, path } = setUp();
  const { server, url } = await serve(earmark, path);
  const call = async (method, body) =>
    (await fetch(new URL(`/api/${method}${url.search}`, url), { method: 'POST', body: JSON.stringify(body) })).json();
  const { dataset } = await call('status', {});
  await call('edit', { dataset: dataset.key, id: '4.wav', text: 'still here' });
  server.kill('SIGKILL');
  await once(server, 'exit');
  expect(earmark('ls', path, '--where', 'is:edited', '--json').json()).toMatchObject([
    { id: '4.wav', text: 'still here' },
  ]);
});
