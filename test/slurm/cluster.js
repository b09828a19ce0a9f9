// A real Slurm of one node, with its own key, ports and state. It shares nothing with any Slurm that the machine has.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { hostname, tmpdir, userInfo } from 'node:os';
import { delimiter, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';

async function freePorts(count, address) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, address));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}

export async function startCluster() {
  // Told not to listen everywhere, Slurm's daemons listen on the address of the machine's name.
  const { address } = await lookup(hostname(), 4);
  if (!address.startsWith('127.'))
    throw new Error(`Map ${hostname()} to 127.0.0.1 in /etc/hosts, to keep Slurm on loopback.`);
  const folder = mkdtempSync(join(tmpdir(), 'earmark-slurm-'));
  const at = (name) => join(folder, name);
  const [controllerPort, nodePort] = await freePorts(2, address);
  const { username } = userInfo();
  const settings = `
    ClusterName=test
    SlurmctldHost=${hostname().split('.')[0]}(${address})
    SlurmctldPort=${controllerPort}
    SlurmdPort=${nodePort}
    CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
    SlurmUser=${username}
    SlurmdUser=${username}
    AuthInfo=socket=${at('munge.socket')}
    StateSaveLocation=${at('state')}
    SlurmdSpoolDir=${at('spool')}
    SlurmctldPidFile=${at('slurmctld.pid')}
    SlurmdPidFile=${at('slurmd.pid')}
    SlurmctldLogFile=${at('slurmctld.log')}
    SlurmdLogFile=${at('slurmd.log')}
    MailProg=/bin/true
    ProctrackType=proctrack/linuxproc
    TaskPlugin=task/none
    MpiDefault=none
    SelectType=select/cons_tres
    SelectTypeParameters=CR_CPU
    SlurmdParameters=config_overrides
    SchedulerParameters=sched_interval=1,batch_sched_delay=0,sched_min_interval=0
    MaxArraySize=5
    NodeName=node NodeHostname=${hostname().split('.')[0]} NodeAddr=${address} CPUs=12
    PartitionName=main Nodes=node Default=YES
    PartitionName=other Nodes=node`;
  writeFileSync(at('slurm.conf'), `${settings.replaceAll(/^ +/gm, '')}\n`);
  writeFileSync(at('munge.key'), randomBytes(64), { mode: 0o600 });
  for (const name of ['state', 'spool']) mkdirSync(at(name));

  const env = { ...process.env, SLURM_CONF: at('slurm.conf'), PATH: `${process.env.PATH}${delimiter}/usr/sbin` };
  const daemons = [];
  const start = (command, ...args) => daemons.unshift(spawn(command, args, { env, stdio: 'ignore' }));
  const run = (command, ...args) => execFileSync(command, args, { env, encoding: 'utf8' }).trim();
  async function until(isReady) {
    for (const deadline = Date.now() + 60_000; !isReady(); await setTimeout(100)) {
      if (Date.now() < deadline && daemons.every(({ exitCode }) => exitCode === null)) continue;
      const logs = ['slurmctld.log', 'slurmd.log'].map(at).filter(existsSync);
      throw new Error(
        `Slurm did not get there:\n${logs.map((log) => readFileSync(log, 'utf8').slice(-3000)).join('\n')}`,
      );
    }
  }
  const drained = () => until(() => run('squeue', '--noheader') === '');
  async function stop() {
    if (daemons.length === 3 && daemons.every(({ exitCode }) => exitCode === null)) {
      spawnSync('scancel', [`--user=${username}`], { env });
      await drained().catch(() => {});
    }
    for (const daemon of daemons.filter(({ exitCode }) => exitCode === null)) {
      daemon.kill('SIGKILL');
      await once(daemon, 'exit');
    }
    rmSync(folder, { recursive: true, force: true });
  }

  try {
    const files = ['socket', 'key', 'pid', 'seed'].map(
      (name) => `--${name}${name === 'socket' ? '' : '-file'}=${at(`munge.${name}`)}`,
    );
    start('munged', '--foreground', '--force', ...files);
    await until(() => existsSync(at('munge.socket')));
    start('slurmctld', '-D');
    start('slurmd', '-D', '-N', 'node');
    await until(
      () => spawnSync('sinfo', ['--noheader', '--format=%t'], { env, encoding: 'utf8' }).stdout?.trim() === 'idle',
    );
  } catch (error) {
    await stop();
    throw error;
  }
  return { conf: env.SLURM_CONF, run, until, drained, stop };
}
