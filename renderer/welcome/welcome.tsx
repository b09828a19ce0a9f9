import './welcome.css';
import { AudioLines, FileText, FolderOpen, type LucideIcon } from 'lucide-react';
import { desktop } from '../engine/client.ts';
import { openDemo, openFolder, openFiles, openPaths, useOpening, useRecents } from '../opening/open.ts';
import { ThemeToggle } from '../shell/theme-toggle.tsx';
import { Callout, Spinner } from '../ui/states.tsx';

const ways: { icon: LucideIcon; title: string; detail: string; open: () => void }[] = [
  {
    icon: FolderOpen,
    title: 'Open folder',
    detail: 'A corpus, a folder of shards, or audio with transcripts',
    open: openFolder,
  },
  {
    icon: FileText,
    title: 'Open file',
    detail: 'A manifest, a shard, or any CSV, TSV or JSONL table',
    open: openFiles,
  },
  {
    icon: AudioLines,
    title: 'Try the demo',
    detail: 'A few minutes of real speech, with some faults to find',
    open: openDemo,
  },
];

const formats = {
  Corpora: 'LibriSpeech, LibriTTS, Common Voice, VCTK, LJSpeech, KSS, ESC-50',
  Manifests: 'NeMo, Lhotse, Kaldi, Hugging Face audiofolder, Coqui STT, TensorFlowASR',
  Shards: 'WebDataset, Parquet, TFRecord, Lhotse Shar, NeMo tarred, Coqui SDB, npz',
  Audio: 'WAV, FLAC, MP3, Ogg, Opus, M4A, SPHERE, with text, SRT, VTT or TextGrid files',
};

function Formats() {
  return (
    <section className="known-formats" aria-label="Formats">
      <h2 className="eyebrow">Formats that Earmark recognises</h2>
      <dl>
        {Object.entries(formats).map(([kind, names]) => (
          <div key={kind}>
            <dt className="faint">{kind}</dt>
            <dd className="muted">{names}</dd>
          </div>
        ))}
      </dl>
    </section>
  );
}

const day = new Intl.DateTimeFormat('en-US', { dateStyle: 'medium' });

function Recents({ disabled }: { disabled: boolean }) {
  const { data: recents = [] } = useRecents();
  if (recents.length === 0) return null;
  return (
    <section className="recents" aria-label="Recent datasets">
      <h2 className="eyebrow">Recent</h2>
      {recents.slice(0, 6).map(({ name, paths, format, openedAt, exists }) => (
        <button key={paths.join()} className="list-row" disabled={disabled || !exists} onClick={() => openPaths(paths)}>
          <strong className="truncate">{name}</strong>
          <span className="faint truncate" title={paths.join('\n')}>
            {paths.join(', ')}
          </span>
          <span className="badge push">{exists ? format : 'Not found'}</span>
          <time className="faint number">{day.format(new Date(openedAt))}</time>
        </button>
      ))}
    </section>
  );
}

export function Welcome({ version }: { version: string }) {
  const { name: opening, error } = useOpening();
  return (
    <main className="welcome">
      <div className="welcome-column">
        <header>
          <img src="./icon.svg" alt="" />
          <div>
            <h1>Earmark</h1>
            <p className="muted">See what your model will get, fix what is wrong, and export shards.</p>
          </div>
        </header>
        <div className="ways">
          {ways.map(({ icon: Icon, title, detail, open }) => (
            <button key={title} disabled={opening !== null} onClick={open}>
              <Icon />
              <strong>{title}</strong> <span className="muted">{detail}</span>
            </button>
          ))}
        </div>
        {error ? (
          <Callout tone="danger">{error}</Callout>
        ) : (
          <p className="row muted welcome-note" role="status">
            {opening !== null && <Spinner />}
            {opening !== null
              ? `Opening ${opening}…`
              : `${desktop ? 'Or drop a dataset anywhere on this window. ' : ''}Your files are only read, never changed.`}
          </p>
        )}
        <Recents disabled={opening !== null} />
        <Formats />
      </div>
      <footer className="row faint">
        <ThemeToggle />
        Version {version}
      </footer>
    </main>
  );
}
