import { useJobs } from '../engine/status.ts';

/** The running job whose title starts with this word. */
export const useStatusJob = (word: string) => useJobs().find(({ title }) => title.startsWith(word));
