import { Copy } from 'lucide-react';
import { useId, type ReactNode } from 'react';
import { notify, notifyError } from '../state/notices.ts';
import { IconButton } from './controls.tsx';

interface PanelProps {
  title: string;
  note?: ReactNode;
  actions?: ReactNode;
  className?: string;
  children: ReactNode;
}

export function Panel({ title, note, actions, className = '', children }: PanelProps) {
  const id = useId();
  return (
    <section className={`panel ${className}`} aria-labelledby={id}>
      <header className="row">
        <h2 id={id}>{title}</h2>
        {note && <span className="muted truncate">{note}</span>}
        {actions && <div className="row push">{actions}</div>}
      </header>
      {children}
    </section>
  );
}

interface StatProps {
  label: string;
  value: string;
  detail?: string;
  onClick?: () => void;
}

export function Stat({ label, value, detail, onClick }: StatProps) {
  const Tag = onClick ? 'button' : 'div';
  return (
    <Tag className="stat" onClick={onClick} {...(!onClick && { role: 'group', 'aria-label': label })}>
      <span className="stat-label">{label}</span> <strong className="number">{value}</strong>{' '}
      {detail && (
        <span className="faint truncate" title={detail}>
          {detail}
        </span>
      )}
    </Tag>
  );
}

export function Snippet({ label, text }: { label: string; text: string }) {
  const copy = async () => {
    await navigator.clipboard.writeText(text);
    notify(`Copied the ${label}`);
  };
  return (
    <figure className="snippet" aria-label={label}>
      <pre tabIndex={0}>{text}</pre>
      <IconButton icon={Copy} label={`Copy the ${label}`} onClick={() => void copy().catch(notifyError)} />
    </figure>
  );
}
