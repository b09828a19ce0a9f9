import { CircleAlert, CircleCheck, Info, LoaderCircle, TriangleAlert, type LucideIcon } from 'lucide-react';
import { Component, type ReactNode } from 'react';
import { Button } from './controls.tsx';

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  action?: ReactNode;
  children?: ReactNode;
}

export function Empty({ icon: Icon, title, action, children }: EmptyProps) {
  return (
    <div className="state">
      <Icon />
      <h2>{title}</h2>
      {children && <p>{children}</p>}
      {action}
    </div>
  );
}

export const Spinner = () => <LoaderCircle className="spinner" />;

export function Loading({ title, children }: { title: string; children?: ReactNode }) {
  return (
    <div className="state loading" role="status">
      <Spinner />
      <h2>{title}</h2>
      {children && <p>{children}</p>}
    </div>
  );
}

export function Failure({ title, error, retry }: { title: string; error: Error; retry?: () => void }) {
  return (
    <div className="state failure" role="alert">
      <CircleAlert />
      <h2>{title}</h2>
      <p>{error.message}</p>
      {retry && <Button onClick={retry}>Try again</Button>}
    </div>
  );
}

const toneIcons = { info: Info, success: CircleCheck, warning: TriangleAlert, danger: CircleAlert };

interface CalloutProps {
  tone: keyof typeof toneIcons;
  action?: ReactNode;
  children: ReactNode;
}

export function Callout({ tone, action, children }: CalloutProps) {
  const Icon = toneIcons[tone];
  return (
    <div className="callout" data-tone={tone} role={tone === 'danger' ? 'alert' : undefined}>
      <Icon />
      <div>{children}</div>
      {action}
    </div>
  );
}

/** Keeps a fault in one view from blanking the whole window. */
export class ViewBoundary extends Component<{ children: ReactNode }, { error: Error | null }> {
  override state = { error: null as Error | null };

  static getDerivedStateFromError(error: Error) {
    return { error };
  }

  override render() {
    const { error } = this.state;
    if (!error) return this.props.children;
    return <Failure title="This view could not be drawn" error={error} retry={() => this.setState({ error: null })} />;
  }
}
