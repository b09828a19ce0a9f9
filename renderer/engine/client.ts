import { QueryClient } from '@tanstack/react-query';
import type { DesktopBridge } from '../../src/api/desktop-bridge.ts';
import { createClient } from '../../src/api/wire.ts';

declare global {
  interface Window {
    earmarkDesktop?: DesktopBridge;
  }
}

/** Undefined in a browser. */
export const desktop = window.earmarkDesktop;

export const api = createClient((url, init) => fetch(url, init));

/** For a call that has to outlive the page. */
export const apiWhileClosing = createClient((url, init) => fetch(url, { ...init, keepalive: true }));

// Answers are keyed by revision, so they never go stale; and the engine is local, so being offline means nothing.
export const queryClient = new QueryClient({
  defaultOptions: {
    queries: { staleTime: Infinity, gcTime: 15_000, retry: false, networkMode: 'always' },
    mutations: { networkMode: 'always' },
  },
});
