import { asEdited, setRecipe } from '../engine/recipes.ts';
import { useDataset } from '../engine/status.ts';
import { useEngine } from '../engine/use-engine.ts';
import { notifyError } from '../state/notices.ts';
import { Select } from '../ui/controls.tsx';

const isFold = (split: string) => /^fold\d+$/i.test(split);

/** Which fold gets no copies. Nothing, for a dataset that is not in folds. */
export function HeldOutFold() {
  const { key: dataset, recipe } = useDataset();
  const splits = useEngine('overview', { filter: [] }).data?.splits.bars.map(({ label }) => label) ?? [];
  const folds = splits.filter(isFold).sort((a, b) => a.localeCompare(b, 'en', { numeric: true }));
  if (folds.length === 0) return null;
  const named = recipe.evaluationSplits.map((split) => split.toLowerCase());
  const held = folds.filter((fold) => named.includes(fold.toLowerCase())).join(', ');

  function holdOut(fold: string) {
    const evaluationSplits = [...recipe.evaluationSplits.filter((split) => !isFold(split)), fold];
    setRecipe(dataset, asEdited({ ...recipe, evaluationSplits })).catch(notifyError);
  }
  return (
    <label className="row held-out-fold">
      <span>Held out, with no copies</span>
      <Select value={held} onChange={({ target }) => holdOut(target.value)}>
        {!folds.includes(held) && <option value={held}>{held || 'No fold'}</option>}
        {folds.map((fold) => (
          <option key={fold}>{fold}</option>
        ))}
      </Select>
    </label>
  );
}
