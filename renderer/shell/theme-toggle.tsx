import { Moon, Sun } from 'lucide-react';
import { toggleTheme, useTheme } from '../state/theme.ts';
import { IconButton } from '../ui/controls.tsx';

export function ThemeToggle() {
  const dark = useTheme() === 'dark';
  return <IconButton icon={dark ? Sun : Moon} label={dark ? 'Light theme' : 'Dark theme'} onClick={toggleTheme} />;
}
