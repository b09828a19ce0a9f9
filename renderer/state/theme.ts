import { create } from 'zustand';
import { usePreferences, type Theme } from './preferences.ts';

const systemIsDark = matchMedia('(prefers-color-scheme: dark)');
const systemTheme = (): Theme => (systemIsDark.matches ? 'dark' : 'light');

function applyTheme(): Theme {
  const theme = usePreferences.getState().theme ?? systemTheme();
  document.documentElement.dataset.theme = theme;
  return theme;
}

/** The theme in force. The stylesheet has already changed when this does, so canvases can read its colours. */
export const useTheme = create<Theme>(applyTheme);

const follow = () => useTheme.setState(applyTheme(), true);
systemIsDark.addEventListener('change', follow);
usePreferences.subscribe(follow);

/** Toggling back to the system's theme follows the system again. */
export function toggleTheme(): void {
  const next = useTheme.getState() === 'dark' ? 'light' : 'dark';
  usePreferences.setState({ theme: next === systemTheme() ? null : next });
}
