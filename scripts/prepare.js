// npm runs this before it packs, and when it installs from git. It also runs it for every `npx earmark` in a checkout,
// which must not wait for a build.
import { existsSync } from 'node:fs';

if (process.env.npm_command !== 'exec' || !existsSync('dist/cli.cjs')) await import('./build.js');
