import { Check, CircleAlert, Info, TriangleAlert } from 'lucide-react';
import type { Severity } from '../../src/audit/finding.ts';

export const severityLooks = {
  error: { noun: 'error', heading: 'Errors', icon: CircleAlert, tone: 'danger' },
  warning: { noun: 'warning', heading: 'Warnings', icon: TriangleAlert, tone: 'warning' },
  info: { noun: 'note', heading: 'Notes', icon: Info, tone: 'muted' },
} satisfies Record<Severity, unknown>;

export function SeverityIcon({ severity, isAccepted }: { severity: Severity; isAccepted?: boolean }) {
  const {
    noun,
    icon: Icon,
    tone,
  } = isAccepted ? { noun: 'accepted', icon: Check, tone: 'faint' } : severityLooks[severity];
  return <Icon className={tone} role="img" aria-label={noun} />;
}
