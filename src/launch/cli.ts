#!/usr/bin/env node
// The `earmark` command. Each subcommand runs other code, so each has its own cache.
import { runBundle } from './run-bundle.ts';

const [command = '', ...rest] = process.argv.slice(2);
const isCommand = /^[a-z][a-z-]*$/.test(command) && !rest.includes('--help') && !rest.includes('-h');
const keepCode = runBundle('cli.bundle.cjs', isCommand ? `cli-${command}` : 'cli');

// A command that could not run has compiled little, and may be a slip of the keyboard.
process.on('exit', (code) => code === 2 || keepCode());
