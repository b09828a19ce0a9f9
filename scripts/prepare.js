// npm runs this before it packs, and when it installs from git.
import { existsSync } from 'node:fs';

const { npm_command: command, npm_config_global: isGlobal } = process.env;

// Asked for a global install from git, npm fetches no build tools, and links the command to a clone that it then deletes.
if (isGlobal === 'true' && !existsSync('node_modules/esbuild')) {
  console.error(
    'npm cannot build Earmark during a global install. Pack it first: npm install --global $(npm pack --silent URL)',
  );
  process.exit(1);
}

// npm also runs this for every `npx earmark` in a checkout, which must not wait for a build.
if (command !== 'exec' || !existsSync('dist/cli.cjs')) await import('./build.js');
