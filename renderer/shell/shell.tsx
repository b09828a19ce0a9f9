import './shell.css';
import {
  AudioLines,
  ChartColumn,
  Layers,
  Keyboard,
  PackageOpen,
  Scissors,
  ShieldCheck,
  SlidersHorizontal,
  Waves,
} from 'lucide-react';
import { memo, useEffect } from 'react';
import { formatCount } from '../../src/units.ts';
import { AuditView } from '../audit/audit-view.tsx';
import { AugmentView } from '../augment/augment-view.tsx';
import { BatchesView } from '../batches/batches-view.tsx';
import { ClipsView } from '../clips/clips-view.tsx';
import { DraftDialog } from '../draft/draft-dialog.tsx';
import { useDataset } from '../engine/status.ts';
import { ExportView } from '../export/export-view.tsx';
import { useLastExport } from '../export/last-export.ts';
import { FixDialog } from '../fixes/fix-dialog.tsx';
import { TextTablesDialog } from '../fixes/text-tables.tsx';
import { HistoryDialog } from '../history/history-dialog.tsx';
import { ReplayDialog } from '../history/replay-dialog.tsx';
import { useGuessedColumnsCheck } from '../opening/column-question.ts';
import { OverviewView } from '../overview/overview-view.tsx';
import { RecipeView } from '../recipe/recipe-view.tsx';
import { useRereadNotice } from '../sources/actions.ts';
import { RelocateDialog } from '../sources/relocate-dialog.tsx';
import { SourcesDialog } from '../sources/sources-dialog.tsx';
import { SplitView } from '../split/split-view.tsx';
import { showDialog, useNavigation, viewNames, type ViewName } from '../state/navigation.ts';
import { IconButton } from '../ui/controls.tsx';
import { formatCompact } from '../ui/format.ts';
import { focusView } from '../ui/keyboard.ts';
import { ViewBoundary } from '../ui/states.tsx';
import { goToView } from './commands.ts';
import { ProblemsDialog } from './problems-dialog.tsx';
import { StatusBar } from './status-bar.tsx';
import { ThemeToggle } from './theme-toggle.tsx';
import { TopBar } from './top-bar.tsx';

const views = {
  clips: { title: 'Clips', icon: AudioLines, View: ClipsView },
  overview: { title: 'Overview', icon: ChartColumn, View: OverviewView },
  audit: { title: 'Audit', icon: ShieldCheck, View: AuditView },
  batches: { title: 'Batches', icon: Layers, View: BatchesView },
  split: { title: 'Split', icon: Scissors, View: SplitView },
  augment: { title: 'Augment', icon: Waves, View: AugmentView },
  recipe: { title: 'Recipe', icon: SlidersHorizontal, View: RecipeView },
  export: { title: 'Export', icon: PackageOpen, View: ExportView },
} satisfies Record<ViewName, unknown>;

/** The open errors, or once there are none, the warnings. */
function FindingCount() {
  const { errors = 0, warnings = 0 } = useDataset().findings ?? {};
  if (errors + warnings === 0) return null;
  const words = `${formatCount(errors, 'error')}, ${formatCount(warnings, 'warning')}`;
  return (
    <b className="rail-count" role="img" aria-label={words} title={words} data-severity={errors ? 'error' : 'warning'}>
      {formatCompact(errors || warnings)}
    </b>
  );
}

function Rail({ current }: { current: ViewName }) {
  return (
    <nav className="rail" aria-label="Views">
      {viewNames.map((name, index) => {
        const { title, icon: Icon } = views[name];
        return (
          <button
            key={name}
            className="rail-view"
            aria-current={name === current ? 'page' : undefined}
            aria-keyshortcuts={String(index + 1)}
            onClick={() => goToView(name)}
          >
            <span>
              <Icon />
              {name === 'audit' && <FindingCount />}
            </span>
            {title}
          </button>
        );
      })}
      <div className="rail-foot">
        <IconButton icon={Keyboard} label="Keyboard shortcuts" keys="?" onClick={() => showDialog('keys')} />
        <ThemeToggle />
      </div>
    </nav>
  );
}

/** A job's progress renders only what shows it. */
export const Shell = memo(function Shell() {
  useLastExport();
  useRereadNotice();
  useGuessedColumnsCheck();
  const { view, dialog } = useNavigation();
  const { title, View } = views[view];
  // The focus would otherwise go with the old view, or stay on the rail.
  useEffect(() => {
    if (!document.activeElement?.closest('main, [role=search], [role=dialog]')) focusView();
  }, [view]);
  return (
    <div className="shell">
      <TopBar />
      <Rail current={view} />
      <main aria-label={title} tabIndex={-1}>
        <ViewBoundary key={view}>
          <View />
        </ViewBoundary>
      </main>
      <StatusBar />
      {dialog === 'problems' && <ProblemsDialog />}
      {dialog === 'sources' && <SourcesDialog />}
      {dialog === 'relocate' && <RelocateDialog />}
      {dialog === 'fix' && <FixDialog />}
      {(dialog === 'characters' || dialog === 'words') && <TextTablesDialog unit={dialog} />}
      {dialog === 'draft' && <DraftDialog />}
      {dialog === 'history' && <HistoryDialog />}
      {dialog === 'replay' && <ReplayDialog />}
    </div>
  );
});
