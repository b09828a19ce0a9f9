import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { contents } from '../support/export.js';
import { cliIn, cliPath, manifest, numberedRows, openApi, scratch, writeFile } from '../support/fixtures.js';
import { startCluster } from './cluster.js';

let slurm;
beforeAll(async () => {
  slurm = await startCluster();
  vi.stubEnv('SLURM_CONF', slurm.conf);
});
afterAll(() => slurm?.stop());

const jobField = (job, format) => slurm.run('squeue', '--noheader', '--array', `--jobs=${job}`, `--format=${format}`);

test('an export whose task is killed is finished by submitting again, and equals a local one', async () => {
  const root = scratch();
  const source = join(root, 'data');
  const path = manifest(source, numberedRows(16));
  const parent = join(root, `it's "50%j" $(touch run) \`touch run\`\n#SBATCH --hold é`);
  const folder = join(parent, 'out');
  const earmark = cliIn(join(root, 'home'));
  const args = [
    'export',
    path,
    '--format',
    'webdataset',
    '--recipe',
    'kaldi-fbank',
    '--store',
    'both',
    '--shard-clips',
    '2',
    '-o',
    folder,
  ];
  expect(earmark(...args).status).toBe(0);
  const local = contents(folder);
  rmSync(folder, { recursive: true });

  // Eight shards make four tasks, which is the most that this cluster allows in an array.
  const comment = `$(touch run) it's`;
  const options = ['--partition', 'other', '--time', '7', '--sbatch', `-c 3 --hold --comment="${comment}"`];
  // The last task halts when it has finished one of its shards, and is killed there.
  vi.stubEnv('NODE_OPTIONS', `--require "${resolve(import.meta.dirname, '../support/interrupt.cjs')}"`);
  vi.stubEnv('STOP_TASK', '4');
  const [first] = cliIn(join(root, 'home'))(...args, '--slurm', ...options, '--json').json();
  vi.stubEnv('NODE_OPTIONS', undefined);
  expect(first).toMatchObject({
    parts: 4,
    submittedParts: '1-4',
    shards: 8,
    reusedShards: 0,
    logs: `${folder}.slurm-logs`,
  });
  expect(jobField(first.arrayJob, '%P %l %C %k').split('\n')).toEqual(Array(4).fill(`other 7:00 3 ${comment}`));
  for (const again of [[...args, '--slurm'], args])
    expect(earmark(...again)).toMatchObject({ status: 2, stderr: expect.stringContaining('Slurm is still exporting') });

  // The jobs need neither the project nor the manifest, and do not see this edit.
  expect(earmark('edit', path, '0.wav', '--text', 'clip 1').status).toBe(0);
  renameSync(path, `${path}~`);
  slurm.run('scontrol', 'release', `${first.arrayJob},${first.finishJob}`);
  const logOf = (task) => join(first.logs, `part-${first.arrayJob}_${task}.log`);
  await slurm.until(() => existsSync(logOf(4)) && readFileSync(logOf(4), 'utf8').includes('halted'));
  slurm.run('scancel', '--signal=KILL', `${first.arrayJob}_4`);
  await slurm.drained();
  renameSync(`${path}~`, path);

  expect(readdirSync(folder)).toEqual(['.earmark-parts']);
  expect(earmark('export', '-o', folder, '--status', '--json').json()[0]).toMatchObject({
    state: 'unfinished',
    note: expect.stringContaining('Run part 4 of 4'),
  });
  expect(readFileSync(logOf(1), 'utf8')).toContain('Part 1 of 4 wrote 2 shards with 3 workers.');

  earmark('edit', path, '--undo');
  const [second] = earmark(...args, '--slurm', '--json').json();
  expect(second).toMatchObject({ submittedParts: '4', reusedShards: 7 });
  await slurm.drained();
  expect(contents(folder)).toEqual(local);
  expect(readdirSync(parent).sort()).toEqual(['out', 'out.slurm-logs']);
  expect(readdirSync(root, { recursive: true }).filter((name) => name.endsWith('/run'))).toEqual([]);
});

test('the window submits, shows, cancels and submits again, with the installed command', async () => {
  const root = scratch();
  const { call } = await openApi(join(root, 'home'), manifest(join(root, 'data'), numberedRows(4)));
  const launcher = writeFile(
    join(root, 'my apps/earmark'),
    `#!/bin/sh\necho "launched as Node: $ELECTRON_RUN_AS_NODE"\nexec '${process.execPath}' '${cliPath}' "$@"\n`,
  );
  execFileSync('chmod', ['+x', launcher]);
  vi.stubEnv('EARMARK_COMMAND', launcher);
  const folder = join(root, 'a\\b%j');
  const request = { filter: [], format: 'parquet', store: null, folder, clipsPerShard: 2, shardMegabytes: 500 };
  const submit = (options) =>
    call('submitExport', { ...request, slurm: { parts: 1, partition: null, time: null, sbatch: [], ...options } });
  expect(await call('clusterStatus', { folder })).toEqual({ hasSlurm: true, status: null, done: null });

  await expect(submit({ partition: 'absent' })).rejects.toThrow(/invalid partition/);
  expect((await submit({ sbatch: ['--hold --array=%1'] })).status).toMatchObject({
    state: 'queued',
    note: 'JobHeldUser',
    shards: { written: 0, total: 2 },
  });
  expect((await call('cancelSubmission', { folder })).status.state).toBe('unfinished');

  const { logs } = (await submit({})).status.submission;
  await slurm.drained();
  expect((await call('clusterStatus', { folder })).done.report.clips.written).toBe(4);
  expect(readFileSync(join(logs, 'all.log'), 'utf8')).toContain('launched as Node: 1');
  expect(existsSync(join(folder, '.earmark-parts'))).toBe(false);
});
