// Writes dist/THIRD-PARTY-NOTICES.txt from what a copy of the app really holds.
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../lib/setup.js';

/** The build copies libfvad as it is, and compiles AssemblyScript's standard library into the kernels. */
const OUTSIDE_BUNDLES = ['node_modules/@echogarden/fvad-wasm', 'node_modules/assemblyscript'];

/** What is compiled into a native package, whose own licence file does not say so. */
const remarks = {
  '@echogarden/fvad-wasm': "This is libfvad, WebRTC's voice activity detector, as WebAssembly.",
  '@duckdb/node-bindings':
    "DuckDB's library holds others, under the licences in https://github.com/duckdb/duckdb/tree/main/third_party.",
  'onnxruntime-node':
    'Copyright (c) Microsoft Corporation. The library holds others, under the licences in\nhttps://github.com/microsoft/onnxruntime/blob/main/ThirdPartyNotices.txt.',
  '@tensorflow/tfjs-node-gpu':
    "TensorFlow's C library and its own notices are in this package's deps folder, and NVIDIA's in deps/cuda.",
};

const read = (...path) => readFileSync(join(root, ...path), 'utf8').trim();
const standardText = (licence) => read('electron/installer/licences', `${licence}.txt`);
const section = (title, ...paragraphs) =>
  [`${'='.repeat(79)}\n${title}`, ...paragraphs.filter(Boolean)].join('\n\n') + '\n';

/** The packages that put at least a byte into a bundle, font or style sheet that `appFolder` has. */
function bundledPackages(appFolder) {
  return readdirSync(join(root, 'dist'))
    .filter((name) => name.endsWith('.meta.json'))
    .flatMap((name) => Object.entries(JSON.parse(read('dist', name)).outputs))
    .filter(([output]) => existsSync(join(appFolder, output)))
    .flatMap(([, { inputs }]) => Object.entries(inputs))
    .filter(([, { bytesInOutput }]) => bytesInOutput > 0)
    .flatMap(([input]) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []);
}

/** A package that has neither a licence file nor a licence whose text is kept here stops the build. */
function noticeOf(folder) {
  const { name, version, license, author } = JSON.parse(read(folder, 'package.json'));
  const files = readdirSync(join(root, folder)).filter((file) => /^(licen[cs]e|copying|notice)\b/i.test(file));
  const texts =
    files.length > 0
      ? files.map((file) => read(folder, file))
      : [author && `By ${author.name ?? author}.`, ...license.split(' AND ').map(standardText)];
  return { title: `${name} ${version} (${license ?? 'see below'})`, texts: [remarks[name], ...texts] };
}

async function ffmpegSection() {
  const { version, configuration } = (await import('node-av/lib')).getFFmpegInfo();
  const release = JSON.parse(read('node_modules/node-av/package.json')).version;
  return section(
    `FFmpeg ${version} (GPL-3.0-or-later)`,
    `Copyright (c) the FFmpeg developers. FFmpeg and the libraries that its
configuration names below are linked into node-av.node. This copy of Earmark,
taken as a whole, is therefore passed on to you under version 3 of the GNU
General Public License, with no warranty.`,
    `Source: https://github.com/seydx/node-av at v${release}, with its submodule
externals/jellyfin-ffmpeg, has FFmpeg and the scripts that fetch and build each
library. Earmark's own source is published with this installer.`,
    `Offer: for three years after this installer was last distributed, its
distributor will give anyone who asks the complete corresponding source, for no
more than the cost of sending it. Ask where you obtained the installer.`,
    `Configuration: ${configuration}`,
    standardText('GPL-3.0'),
  );
}

/** `nativePackages` are the folders that an installer carries. Elsewhere npm installs them, with their own licences. */
export async function writeNotices(appFolder, nativePackages = []) {
  const folders = new Set([...bundledPackages(appFolder), ...OUTSIDE_BUNDLES, ...nativePackages]);
  const packages = new Map([...folders].map(noticeOf).map(({ title, texts }) => [title, texts]));
  const titles = [...packages.keys()].sort();
  const sections = [
    section('Earmark', read('LICENSE'), 'It includes the work of others, under the terms below.'),
    ...(nativePackages.length > 0
      ? [
          await ffmpegSection(),
          section(
            'Electron (MIT), with Chromium and Node.js',
            read('node_modules/electron/LICENSE'),
            "Chromium's and Node's are in LICENSES.chromium.html: Help > Chromium's Licences.",
          ),
        ]
      : []),
    section(
      'The demo dataset (CC BY-SA 3.0)',
      /## Credit and licence\n+([^]*?)\n+## /.exec(read('assets/demo/README.md'))[1],
      'What was changed is listed in assets/demo/README.md.',
    ),
    ...titles.map((title) => section(title, ...packages.get(title))),
  ];
  // The byte order mark tells any viewer that this is UTF-8.
  writeFileSync(join(appFolder, 'dist/THIRD-PARTY-NOTICES.txt'), `\ufeff${sections.join('\n')}`);
}
