import { create } from 'zustand';
import { persist } from 'zustand/middleware';

export type Theme = 'light' | 'dark';

interface Preferences {
  /** Null follows the system. */
  theme: Theme | null;
  /** The inspector's share of the width, in Clips and in Audit. */
  inspectorShare: number;
  auditInspectorShare: number;
  playOnSelect: boolean;
}

export const usePreferences = create<Preferences>()(
  persist((): Preferences => ({ theme: null, inspectorShare: 0.5, auditInspectorShare: 0.42, playOnSelect: false }), {
    name: 'earmark',
  }),
);
