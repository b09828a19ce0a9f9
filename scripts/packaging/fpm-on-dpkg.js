#!/usr/bin/env node
// Takes the arguments that electron-builder gives fpm, and builds the deb with Debian's own dpkg-deb. Nothing has to be
// downloaded, so the deb that is tested offline is made as the released one is. An unknown argument is an error.
import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseArgs } from 'node:util';

const text = { type: 'string' };
const named = 'name version architecture maintainer vendor url license category description package';
const { values: options, positionals: mappings } = parseArgs({
  allowPositionals: true,
  options: {
    ...Object.fromEntries(named.split(' ').map((name) => [name, text])),
    'input-type': { ...text, short: 's' },
    'output-type': { ...text, short: 't' },
    force: { type: 'boolean' },
    depends: { ...text, short: 'd', multiple: true },
    'deb-recommends': { ...text, multiple: true },
    'deb-compression': text,
    'deb-priority': text,
    iteration: text,
    'after-install': text,
    'after-remove': text,
  },
});

const tree = mkdtempSync(join(dirname(options.package), 'deb-'));
try {
  for (const mapping of mappings) {
    const [, from, to] = /^(.*)=(\/[^=]*)$/.exec(mapping);
    cpSync(from, join(tree, to), { recursive: true, verbatimSymlinks: true });
  }
  const fields = {
    Package: options.name,
    Version: [options.version, options.iteration].filter(Boolean).join('-'),
    Architecture: options.architecture,
    Maintainer: options.maintainer,
    'Installed-Size': parseInt(execFileSync('du', ['-sk', '--apparent-size', tree], { encoding: 'utf8' })),
    Depends: options.depends.join(', '),
    Recommends: options['deb-recommends'].join(', '),
    Section: options.category,
    Priority: options['deb-priority'],
    Homepage: options.url,
    Description: options.description,
  };
  const control = Object.entries(fields).flatMap(([name, value]) => (value ? `${name}: ${value}\n` : []));
  mkdirSync(join(tree, 'DEBIAN'));
  writeFileSync(join(tree, 'DEBIAN/control'), control.join(''));
  for (const [script, option] of Object.entries({ postinst: 'after-install', postrm: 'after-remove' })) {
    cpSync(options[option], join(tree, 'DEBIAN', script));
    chmodSync(join(tree, 'DEBIAN', script), 0o755);
  }
  // Whatever the builder's umask, everyone may read and only root may write.
  execFileSync('chmod', ['-R', 'u=rwX,go=rX', tree]);
  const compression = process.env.ELECTRON_BUILDER_COMPRESSION_LEVEL === '0' ? 'none' : options['deb-compression'];
  execFileSync('dpkg-deb', ['--root-owner-group', `-Z${compression}`, '--build', tree, options.package]);
} finally {
  rmSync(tree, { recursive: true });
}
