import './recipe.css';
import { FolderOpen, Save, Share } from 'lucide-react';
import { Fragment, useState } from 'react';
import { formatCount } from '../../src/units.ts';
import { api } from '../engine/client.ts';
import { inTurn } from '../engine/edits.ts';
import { asEdited, pickRecipe, useRecipeOptions, useRecipes } from '../engine/recipes.ts';
import { useDataset } from '../engine/status.ts';
import { choosePaths } from '../opening/choose-paths.ts';
import { notify, notifyError } from '../state/notices.ts';
import { Button, Segmented } from '../ui/controls.tsx';
import { Callout, Failure, Loading } from '../ui/states.tsx';
import { discardDraft, editSettings, editText, useDraft, type Problem } from './draft.ts';
import { SaveDialog } from './save-dialog.tsx';
import { Sections } from './sections.tsx';

const modes = [
  { value: 'form', label: 'Form' },
  { value: 'json', label: 'JSON' },
] as const;

async function openFile(): Promise<void> {
  const [path] = await choosePaths('recipe');
  if (path) pickRecipe(path);
}

async function share(dataset: string): Promise<void> {
  const [path] = await choosePaths('new-recipe');
  if (path) notify(`Wrote ${(await inTurn(() => api('shareRecipe', { dataset, path }))).path}`);
}

function Library() {
  const { recipe } = useDataset();
  const options = useRecipeOptions();
  return (
    <aside className="sidebar" aria-label="Recipes">
      <header className="row">
        <h1 className="page-title">Recipe</h1>
      </header>
      <div className="sidebar-body recipe-list">
        {options.map(({ name, description, group, pick }, index) => (
          <Fragment key={name}>
            {group !== options[index - 1]?.group && <h2 className="eyebrow">{group}</h2>}
            <button
              className="list-row"
              aria-label={name}
              aria-current={name === recipe.name}
              title={description}
              onClick={() => {
                discardDraft();
                pick();
              }}
            >
              <strong className="truncate">{name}</strong>
              <span className={name === recipe.name ? 'muted' : 'muted truncate'}>{description}</span>
            </button>
          </Fragment>
        ))}
      </div>
      <footer className="stack">
        <Button icon={FolderOpen} onClick={() => void openFile().catch(notifyError)}>
          Open a recipe file…
        </Button>
      </footer>
    </aside>
  );
}

function Problems({ problems }: { problems: Problem[] }) {
  const discard = (
    <button className="link" onClick={discardDraft}>
      Discard changes
    </button>
  );
  return (
    <Callout tone="danger" action={discard}>
      <strong>Not applied: {formatCount(problems.length, 'problem')}</strong>
      {problems.map(({ key, message }, index) => (
        <p key={index}>
          {key && <code>{key}: </code>}
          {message}
        </p>
      ))}
    </Callout>
  );
}

export function RecipeView() {
  const { key: dataset, recipe } = useDataset();
  const { data, error, refetch } = useRecipes();
  const draft = useDraft();
  const [mode, setMode] = useState<'form' | 'json'>('form');
  const [saving, setSaving] = useState(false);
  if (error) return <Failure title="The recipes could not be listed" error={error} retry={() => void refetch()} />;
  if (!data) return <Loading title="Loading the recipes" />;

  const { settings, problems, text } = draft;
  return (
    <>
      <Library />
      <div className="recipe-editor">
        <header className="row">
          <h2 className="page-title truncate">{recipe.name}</h2>
          <span className="muted truncate">Changes apply at once, in every view.</span>
          <Segmented label="Edit as" value={mode} options={modes} onChange={setMode} />
          <Button icon={Share} disabled={problems.length > 0} onClick={() => void share(dataset).catch(notifyError)}>
            Share to a file…
          </Button>
          <Button icon={Save} disabled={problems.length > 0} onClick={() => setSaving(true)}>
            Save as…
          </Button>
        </header>
        {mode === 'form' ? (
          <Sections
            schema={data.schema}
            settings={settings}
            problems={problems}
            onChange={(changed) =>
              editSettings(dataset, draft, changed.name === settings.name ? asEdited(changed) : changed)
            }
          />
        ) : (
          <textarea
            className="recipe-json"
            aria-label="Recipe as JSON"
            aria-invalid={problems.length > 0}
            spellCheck={false}
            value={text ?? JSON.stringify(settings, null, 2)}
            onChange={(event) => editText(dataset, draft, event.target.value)}
          />
        )}
        {problems.length > 0 && <Problems problems={problems} />}
      </div>
      {saving && <SaveDialog onClose={() => setSaving(false)} />}
    </>
  );
}
