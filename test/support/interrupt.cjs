// Preloaded into a command, it kills the process just before its Nth change to the export's folder, or halts one task
// of a job array between its first shard and its second.
const fs = module.require('node:fs');

const { INTERRUPT_AT, INTERRUPT_GROUP, STOP_TASK, SLURM_ARRAY_TASK_ID } = process.env;

let changes = 0;
let firstReceipt;
for (const [module, names] of [
  [fs, ['mkdirSync', 'renameSync', 'rmSync', 'rmdirSync']],
  [fs.promises, ['mkdir', 'rename', 'rm', 'rmdir', 'writeFile', 'open']],
]) {
  for (const name of names) {
    const original = module[name];
    module[name] = (...args) => {
      const isInExport = String(args[0]).startsWith(process.env.INTERRUPT_IN);
      if (isInExport && ++changes === Number(INTERRUPT_AT)) process.kill(INTERRUPT_GROUP ? 0 : process.pid, 'SIGKILL');
      if (!STOP_TASK || STOP_TASK !== SLURM_ARRAY_TASK_ID || !String(args[1]).endsWith('receipt'))
        return original(...args);
      if (!firstReceipt) return (firstReceipt = original(...args));
      return firstReceipt.then(() => {
        fs.writeSync(2, 'halted\n');
        process.kill(process.pid, 'SIGSTOP');
      });
    };
  }
}
process.on('exit', () => INTERRUPT_AT && fs.writeSync(2, `changes: ${changes}\n`));
