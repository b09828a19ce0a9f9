import type { KeyboardEvent, PointerEvent } from 'react';
import { usePreferences } from '../state/preferences.ts';

const LEAST = 0.35;
const MOST = 0.75;

export function Splitter({ preference }: { preference: 'inspectorShare' | 'auditInspectorShare' }) {
  const share = usePreferences((preferences) => preferences[preference]);
  const resize = (wanted: number) => usePreferences.setState({ [preference]: Math.max(LEAST, Math.min(wanted, MOST)) });
  const onPointerMove = ({ currentTarget, pointerId, clientX }: PointerEvent) => {
    if (!currentTarget.hasPointerCapture(pointerId)) return;
    const { right, width } = currentTarget.parentElement!.getBoundingClientRect();
    resize((right - clientX) / width);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key !== 'ArrowLeft' && event.key !== 'ArrowRight') return;
    event.preventDefault();
    resize(share + (event.key === 'ArrowLeft' ? 0.02 : -0.02));
  };
  return (
    <div
      className="splitter"
      role="separator"
      aria-label="Inspector width"
      aria-orientation="vertical"
      aria-valuemin={LEAST * 100}
      aria-valuemax={MOST * 100}
      aria-valuenow={Math.round(share * 100)}
      tabIndex={0}
      onPointerDown={(event) => {
        event.preventDefault();
        event.currentTarget.setPointerCapture(event.pointerId);
      }}
      onPointerMove={onPointerMove}
      onKeyDown={onKeyDown}
    />
  );
}
