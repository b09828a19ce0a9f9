import { useState } from 'react';
import { ctcSubsampling, frameMsOf, USUAL_CTC_STEP_MS } from '../../src/recipes/ctc-step.ts';
import { formatNumber } from '../../src/units.ts';
import { asEdited, setRecipe } from '../engine/recipes.ts';
import { refreshStatus, useDataset } from '../engine/status.ts';
import { showDialog } from '../state/navigation.ts';
import { notifyError } from '../state/notices.ts';
import { Button, Field, Form, ParsedInput, Select, wholeNumber } from '../ui/controls.tsx';
import { Dialog } from '../ui/layers.tsx';

const models = [
  { name: 'DeepSpeech, QuartzNet, wav2vec 2.0, HuBERT', stepMs: 20 },
  { name: 'Conformer, Zipformer', stepMs: 40 },
  { name: 'FastConformer, Citrinet', stepMs: 80 },
];

/** Sets the recipe's `limits.ctc` and `limits.subsampling`, from what the user knows: their model. */
export function CtcDialog({ onChecked }: { onChecked: () => void }) {
  const { key: dataset, recipe } = useDataset();
  const { limits } = recipe;
  const factorFor = (stepMs: number) => ctcSubsampling(recipe, stepMs);
  const isSet = limits.ctc || limits.subsampling > 1;
  const [subsampling, setSubsampling] = useState(isSet ? limits.subsampling : factorFor(USUAL_CTC_STEP_MS));
  const stepMs = subsampling * frameMsOf(recipe);
  const close = () => showDialog(null);

  async function save(ctc: boolean) {
    await setRecipe(dataset, asEdited({ ...recipe, limits: { ...limits, ctc, subsampling } }));
    await refreshStatus();
    close();
    if (ctc) onChecked();
  }

  return (
    <Dialog
      title="Check for CTC"
      description="CTC needs an output frame for each token, and another between equal neighbours. One clip with fewer makes the loss infinite."
      width={500}
      onClose={close}
    >
      <Form className="stack" onSubmit={() => void save(true).catch(notifyError)}>
        <Field label="Model">
          <Select
            value={models.find((model) => factorFor(model.stepMs) === subsampling)?.stepMs ?? ''}
            onChange={({ target }) => setSubsampling(factorFor(Number(target.value)))}
          >
            {models.map((model) => (
              <option key={model.stepMs} value={model.stepMs}>
                {model.name} ({model.stepMs} ms)
              </option>
            ))}
            <option value="" disabled>
              Another
            </option>
          </Select>
        </Field>
        <Field label={`Subsampling: ${recipe.features ? 'feature frames' : 'samples'} for each output frame`}>
          <ParsedInput text={String(subsampling)} parse={wholeNumber(1)} onChange={setSubsampling} />
        </Field>
        <p className="note">
          That allows at most {formatNumber(Math.round(1000 / stepMs))} tokens a second, as the recipe’s tokenizer
          counts them. The setting joins the recipe, so batches and exports leave such clips out too.
        </p>
        <div className="row">
          {limits.ctc && <Button onClick={() => void save(false).catch(notifyError)}>Stop checking</Button>}
          <Button className="push" onClick={close}>
            Cancel
          </Button>
          <Button kind="primary" type="submit">
            Check
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}
