import { CircleAlert, X } from 'lucide-react';
import { dismiss, useNotices } from '../state/notices.ts';
import { Button } from '../ui/controls.tsx';

export function Notices() {
  const notices = useNotices((state) => state.notices);
  return (
    <div className="notices" aria-live="polite">
      {notices.map((notice) => (
        <div key={notice.message} className="notice" role={notice.failed ? 'alert' : undefined}>
          {notice.failed && <CircleAlert className="danger" />}
          <span>{notice.message}</span>
          {notice.failed && (
            <Button kind="quiet" className="square" icon={X} aria-label="Dismiss" onClick={() => dismiss(notice)} />
          )}
        </div>
      ))}
    </div>
  );
}
