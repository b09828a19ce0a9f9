// Exit 0 is success, 1 is "errors were found in the data", 2 is "could not run".
import { CommanderError } from 'commander';
import { AudioError } from '../audio/errors.ts';
import { hasCode, UserError } from '../errors.ts';
import { isCancellation } from '../jobs/job-board.ts';
import { FilterError } from '../project/filter.ts';
import { printNote } from './output.ts';
import { createProgram } from './program.ts';

// A reader such as `head` may stop reading once it has what it wants.
process.stdout.on('error', (error) => {
  if (!hasCode(error, 'EPIPE')) throw error;
  process.exit();
});

// Left to itself, commander misreads the arguments when the installed app's Electron runs this as Node.
createProgram()
  .parseAsync(process.argv)
  .catch((error: unknown) => {
    process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : 2;
    if (error instanceof CommanderError) return;
    if (isCancellation(error)) printNote('Cancelled.');
    else if (error instanceof UserError || error instanceof FilterError || error instanceof AudioError)
      printNote(`earmark: ${error.message}`);
    else console.error('earmark: unexpected failure\n', error);
  });
