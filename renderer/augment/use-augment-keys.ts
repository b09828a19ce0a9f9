import { useEffect, useEffectEvent } from 'react';
import { MOST_COPIES } from '../../src/augment/rules.ts';
import { isControl, isTaken } from '../ui/keyboard.ts';
import { useDrawing } from './chain.ts';
import { nudge, switchSide, toggleLoop, togglePlay } from './player.ts';

export const stepCopy = (by: number) =>
  useDrawing.setState(({ copy }) => ({ copy: Math.max(1, Math.min(MOST_COPIES, copy + by)) }));

/** They also work while a slider has the focus, which keeps only its arrows, since that is when one wants to listen. */
export function useAugmentKeys(stepClip: (by: number) => void): void {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const isOnSlider = target instanceof HTMLInputElement && target.type === 'range';
    if (isOnSlider ? key.startsWith('Arrow') : isTaken(event) || (key === ' ' && isControl(target))) return;
    const actions: Record<string, () => unknown> = {
      ' ': () => event.repeat || togglePlay(),
      b: () => event.repeat || switchSide(),
      l: () => event.repeat || toggleLoop(),
      d: () => stepCopy(event.shiftKey ? -1 : 1),
      arrowleft: () => nudge(-1),
      arrowright: () => nudge(1),
      arrowup: () => stepClip(-1),
      arrowdown: () => stepClip(1),
    };
    const action = actions[key.toLowerCase()];
    if (!action) return;
    event.preventDefault();
    action();
  });

  useEffect(() => {
    const listener = (event: KeyboardEvent) => onKeyDown(event);
    window.addEventListener('keydown', listener);
    return () => window.removeEventListener('keydown', listener);
  }, []);
}
