import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import { api, queryClient } from '../engine/client.ts';
import { inTurn } from '../engine/edits.ts';
import { recipesKey, useRecipes } from '../engine/recipes.ts';
import { useDataset } from '../engine/status.ts';
import { notify } from '../state/notices.ts';
import { Button, Field, Form } from '../ui/controls.tsx';
import { Dialog } from '../ui/layers.tsx';
import { Callout } from '../ui/states.tsx';

export function SaveDialog({ onClose }: { onClose: () => void }) {
  const { key: dataset, recipe } = useDataset();
  const choices = useRecipes().data?.choices;
  // A built-in recipe's own name would only be refused.
  const isPreset = choices?.some((choice) => choice.name === recipe.name && choice.preset);
  const [typed, setTyped] = useState(isPreset ? `my-${recipe.name}` : recipe.name);
  const name = typed.trim();
  const replaces = choices?.some((choice) => choice.name === name && !choice.preset);
  const save = useMutation({
    mutationFn: () => inTurn(() => api('saveRecipe', { dataset, name })),
    onSuccess() {
      void queryClient.invalidateQueries({ queryKey: recipesKey });
      notify(`Saved the recipe ${name}`);
      onClose();
    },
  });
  return (
    <Dialog
      title="Save the recipe"
      description="Under its name, other datasets and the command line can use it too."
      width={460}
      onClose={onClose}
    >
      <Form className="stack" onSubmit={() => save.mutate()}>
        <Field label="Name">
          <input className="input" spellCheck={false} value={typed} onChange={(e) => setTyped(e.target.value)} />
        </Field>
        {save.error && <Callout tone="danger">{save.error.message}</Callout>}
        <div className="row">
          <Button className="push" onClick={onClose}>
            Cancel
          </Button>
          <Button kind="primary" type="submit" disabled={name === '' || save.isPending}>
            {replaces ? 'Replace' : 'Save'}
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}
