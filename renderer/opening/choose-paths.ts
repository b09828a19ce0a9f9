import { create } from 'zustand';
import type { DesktopBridge } from '../../src/api/desktop-bridge.ts';
import { desktop } from '../engine/client.ts';

export type PathKind = Parameters<DesktopBridge['choose']>[0];

export interface PathQuestion {
  kind: PathKind;
  answer: (paths: string[]) => void;
}

export const usePathQuestion = create<{ question: PathQuestion | null }>(() => ({ question: null }));

/** Asks with the system's dialog on the desktop, and with the page's own in a browser. Empty when dismissed. */
export function choosePaths(kind: PathKind): Promise<string[]> {
  if (desktop) return desktop.choose(kind);
  return new Promise((resolve) => {
    const answer = (paths: string[]) => {
      usePathQuestion.setState({ question: null });
      resolve(paths);
    };
    usePathQuestion.setState({ question: { kind, answer } });
  });
}
