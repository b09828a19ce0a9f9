import { FolderOpen } from 'lucide-react';
import { notifyError } from '../state/notices.ts';
import { Button } from '../ui/controls.tsx';
import { choosePaths, type PathKind } from './choose-paths.ts';

interface FolderFieldProps {
  label: string;
  kind: PathKind;
  value: string;
  onChange: (folder: string) => void;
}

/** A folder that can be typed or browsed to. */
export function FolderField({ label, kind, value, onChange }: FolderFieldProps) {
  const browse = () => void choosePaths(kind).then(([folder]) => folder && onChange(folder), notifyError);
  return (
    <div className="field">
      <span>{label}</span>
      <div className="row">
        <input
          className="input"
          aria-label={label}
          title={value}
          spellCheck={false}
          value={value}
          onChange={({ target }) => onChange(target.value)}
        />
        <Button className="square" icon={FolderOpen} aria-label="Browse" onClick={browse} />
      </div>
    </div>
  );
}
