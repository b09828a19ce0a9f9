import { convertModel } from './convert/wav2vec2.ts';
import { listenToWindow } from './listen.ts';
import { findProvider } from './provider.ts';

export const checkTasks = { convertModel, listenToWindow, findProvider: (_: null) => findProvider() };
