import { create } from 'zustand';
import { persist } from 'zustand/middleware';
import type { DeviceChoice } from '../../src/devices/names.ts';

export type Theme = 'light' | 'dark';

interface Preferences {
  /** Null follows the system. */
  theme: Theme | null;
  /** The inspector's share of the width, in Clips and in Audit. */
  inspectorShare: number;
  auditInspectorShare: number;
  playOnSelect: boolean;
  /** For an export's features, and for the check's model. They run on different libraries. */
  device: DeviceChoice;
  checkDevice: DeviceChoice;
}

export const usePreferences = create<Preferences>()(
  persist(
    (): Preferences => ({
      theme: null,
      inspectorShare: 0.5,
      auditInspectorShare: 0.42,
      playOnSelect: false,
      device: 'auto',
      checkDevice: 'auto',
    }),
    {
      name: 'earmark',
    },
  ),
);
