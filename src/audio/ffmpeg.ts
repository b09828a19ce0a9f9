import type * as Constants from 'node-av/constants';
import type * as Library from 'node-av/lib';

export interface Ffmpeg {
  library: typeof Library;
  constants: typeof Constants;
}

let loading: Promise<Ffmpeg> | undefined;

async function load(): Promise<Ffmpeg> {
  // node-av's addon aborts the process if these are missing, as they are on Node 18.
  for (const name of ['dispose', 'asyncDispose']) {
    if (!(name in Symbol)) Object.defineProperty(Symbol, name, { value: Symbol.for(`nodejs.${name}`) });
  }
  const [library, constants] = await Promise.all([import('node-av/lib'), import('node-av/constants')]);
  library.Log.setLevel(constants.AV_LOG_QUIET);
  return { library, constants };
}

/** FFmpeg's libraries are loaded on first use, which a dataset of WAV files never reaches. */
export function loadFfmpeg(): Promise<Ffmpeg> {
  return (loading ??= load());
}
