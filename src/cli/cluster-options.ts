import { InvalidArgumentError, Option, type Command } from 'commander';
import type { Part } from '../cluster/write-part.ts';
import { collect, positiveInteger } from './define.ts';

export const CLUSTER_HELP = `
On a cluster:
  earmark export data --format webdataset -o shards --slurm --partition cpu --time 1:00:00 --sbatch "-c 8 --mem 8G"
  earmark export -o shards --status
With any other scheduler:
  earmark export data --format webdataset -o shards --plan
  earmark export -o shards --part 1/8      and so on to 8/8, on any machines
  earmark export -o shards --finish`;

export interface ClusterOptions {
  slurm?: true;
  plan?: true;
  part?: Part;
  finish?: true;
  status?: true;
  parts?: number;
  partition?: string;
  time?: string;
  sbatch?: string[];
}

function parsePart(text: string): Part {
  const [number = 0, count = 0] = /^(\d{1,7})\/(\d{1,7})$/.exec(text)?.slice(1).map(Number) ?? [];
  if (number >= 1 && number <= count) return { number, count };
  throw new InvalidArgumentError('It must be i/N, with i from 1 to N.');
}

export function addClusterOptions(command: Command): void {
  const steps = {
    slurm: new Option('--slurm', 'submit the shards as a job array, and a job that checks them and writes the report'),
    plan: new Option('--plan', 'measure and plan, for parts to follow; later edits do not reach them'),
    part: new Option('--part <i/N>', "write one of N parts of the folder's plan").argParser(parsePart),
    finish: new Option('--finish', "check the parts' shards, and write the report"),
    status: new Option('--status', 'say how far the parts and their jobs have come'),
  };
  const forSlurm = [
    new Option('--parts <n>', 'for --slurm: tasks in the array (default: one a shard, at most 64)').argParser(
      positiveInteger,
    ),
    new Option('--partition <name>', 'for --slurm: as in sbatch'),
    new Option('--time <limit>', 'for --slurm: as in sbatch, for each task'),
    new Option('--sbatch <options>', 'for --slurm: any other options of sbatch; may be repeated').argParser(collect),
  ];
  for (const [name, option] of Object.entries(steps))
    option.conflicts(Object.keys(steps).filter((each) => each !== name));
  for (const option of [...Object.values(steps), ...forSlurm]) command.addOption(option.helpGroup('Cluster options:'));
}
