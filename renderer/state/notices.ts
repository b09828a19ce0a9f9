import { create } from 'zustand';

export interface Notice {
  message: string;
  failed: boolean;
}

const NOTICE_MS = 3500;

export const useNotices = create<{ notices: Notice[] }>(() => ({ notices: [] }));

export function dismiss(notice: Notice): void {
  useNotices.setState(({ notices }) => ({ notices: notices.filter((other) => other !== notice) }));
}

function add(notice: Notice): void {
  const stays = (other: Notice) => other.failed && other.message !== notice.message;
  useNotices.setState(({ notices }) => ({ notices: [...notices.filter(stays), notice] }));
}

/** A confirmation. It replaces the one before, and leaves by itself. */
export function notify(message: string): void {
  const notice = { message, failed: false };
  add(notice);
  setTimeout(() => dismiss(notice), NOTICE_MS);
}

/** A failure that has no better place to be shown. It stays until it is dismissed. */
export function notifyError(error: unknown): void {
  add({ message: error instanceof Error ? error.message : String(error), failed: true });
}
