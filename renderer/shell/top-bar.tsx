import {
  AudioLines,
  ChevronDown,
  Clock,
  Database,
  FileText,
  FolderOpen,
  FolderSearch,
  History,
  Redo2,
  RefreshCw,
  Undo2,
  X,
} from 'lucide-react';
import { desktop } from '../engine/client.ts';
import { stepHistory } from '../engine/edits.ts';
import { useRecipeOptions } from '../engine/recipes.ts';
import { useDataset } from '../engine/status.ts';
import { closeDataset, openDemo, openFolder, openFiles, openPaths, useOpening, useRecents } from '../opening/open.ts';
import { reloadSources } from '../sources/actions.ts';
import { showDialog } from '../state/navigation.ts';
import { Button, IconButton } from '../ui/controls.tsx';
import { REDO_KEYS, withModifier } from '../ui/keyboard.ts';
import { Menu, MenuItem, MenuLabel, MenuSeparator } from '../ui/layers.tsx';
import { Spinner } from '../ui/states.tsx';
import { SearchBox } from './search-box.tsx';

function DatasetItems() {
  const { key, name, sources } = useDataset();
  const { data: recents = [] } = useRecents();
  // The newest is the one that is open.
  const others = recents.filter((recent, index) => recent.exists && !(index === 0 && recent.name === name)).slice(0, 6);
  return (
    <>
      <MenuItem icon={Database} detail="Add one, map columns, find moved audio" onSelect={() => showDialog('sources')}>
        Sources…
      </MenuItem>
      <MenuItem icon={RefreshCw} onSelect={() => reloadSources(key)}>
        Reload
      </MenuItem>
      <MenuSeparator />
      <MenuItem icon={FolderOpen} onSelect={openFolder}>
        Open folder…
      </MenuItem>
      <MenuItem icon={FileText} onSelect={openFiles}>
        Open file…
      </MenuItem>
      <MenuItem icon={AudioLines} onSelect={openDemo}>
        Open the demo
      </MenuItem>
      {others.length > 0 && <MenuLabel>Recent</MenuLabel>}
      {others.map(({ name, paths }) => (
        <MenuItem key={paths.join()} icon={Clock} detail={paths.join(', ')} onSelect={() => openPaths(paths)}>
          {name}
        </MenuItem>
      ))}
      <MenuSeparator />
      {desktop && (
        <MenuItem icon={FolderSearch} onSelect={() => desktop!.reveal(sources[0]!.path)}>
          Show in file manager
        </MenuItem>
      )}
      <MenuItem icon={X} onSelect={closeDataset}>
        Close dataset
      </MenuItem>
    </>
  );
}

export function TopBar() {
  const { name, sources, recipe, undo, redo } = useDataset();
  const recipes = useRecipeOptions();
  const opening = useOpening((state) => state.name);
  return (
    <header className="top-bar">
      <img src="./icon.svg" alt="Earmark" />
      <div className="row top-pickers">
        <Menu
          trigger={
            <Button kind="quiet" aria-label={`Dataset: ${name}`} title={sources.map(({ path }) => path).join('\n')}>
              <strong className="truncate">{name}</strong>
              {opening === null ? <ChevronDown /> : <Spinner />}
            </Button>
          }
        >
          <DatasetItems />
        </Menu>
        <Menu
          trigger={
            <Button kind="quiet" aria-label={`Recipe: ${recipe.name}`}>
              Recipe <strong className="truncate">{recipe.name}</strong>
              <ChevronDown />
            </Button>
          }
        >
          {recipes.map(({ name, description, pick }) => (
            <MenuItem key={name} checked={name === recipe.name} detail={description} onSelect={pick}>
              {name}
            </MenuItem>
          ))}
        </Menu>
      </div>
      <SearchBox />
      <div className="row top-history">
        <IconButton
          icon={Undo2}
          label={undo ? `Undo: ${undo}` : 'Undo'}
          keys={withModifier('Z')}
          disabled={!undo}
          onClick={() => stepHistory('undo')}
        />
        <IconButton
          icon={Redo2}
          label={redo ? `Redo: ${redo}` : 'Redo'}
          keys={REDO_KEYS}
          disabled={!redo}
          onClick={() => stepHistory('redo')}
        />
        <IconButton icon={History} label="History" keys="H" onClick={() => showDialog('history')} />
      </div>
    </header>
  );
}
