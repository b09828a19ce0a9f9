import { Plus } from 'lucide-react';
import { Fragment, useEffect, useId, useLayoutEffect, useRef } from 'react';
import { chainOf, describeDraw, type Draw } from '../../src/augment/draw.ts';
import { MOST_STEPS, type Step } from '../../src/augment/spec.ts';
import { augmentationNames, augmentations, domains, type Domain } from '../../src/augment/table.ts';
import { Button } from '../ui/controls.tsx';
import { Menu, MenuItem, MenuLabel } from '../ui/layers.tsx';
import type { ChainEditor } from './chain.ts';
import { HeldOutFold } from './held-out-fold.tsx';
import { StepCard } from './step-card.tsx';
import { moved, newStep } from './step-edits.ts';

const domainTitles: Record<Domain, string> = {
  sample: 'On the waveform',
  signal: 'On the signal, after that',
  spectrogram: 'On the spectrogram',
  features: 'On the features',
};

function AddMenu({ chain: { steps, setSteps } }: { chain: ChainEditor }) {
  const trigger = (
    <Button className="push" icon={Plus} disabled={steps.length >= MOST_STEPS}>
      Add
    </Button>
  );
  return (
    <Menu trigger={trigger}>
      {domains.map((domain) => {
        const names = augmentationNames.filter((name) => augmentations[name].domains[0] === domain);
        return (
          <Fragment key={domain}>
            {names.length > 0 && <MenuLabel>{domainTitles[domain]}</MenuLabel>}
            {names.map((name) => (
              <MenuItem
                key={name}
                detail={augmentations[name].summary}
                onSelect={() => setSteps([...steps, newStep(name)])}
              >
                {augmentations[name].title}
              </MenuItem>
            ))}
          </Fragment>
        );
      })}
    </Menu>
  );
}

/** The steps stand in the order in which they run, so each moves only among those of its own domain. */
function Steps({ chain, draws }: { chain: ChainEditor; draws: Draw[] }) {
  const { specs, steps } = chain;
  const latest = useRef(chain);
  useLayoutEffect(() => void (latest.current = chain));
  const edit = (change: (steps: Step[]) => Step[]) => latest.current.setSteps(change(latest.current.steps));
  const move = (position: number, by: number) => {
    const order = chainOf(latest.current.specs).map((link) => link.position);
    edit((all) => moved(all, position, order[order.indexOf(position) + by]!));
  };
  const list = useRef<HTMLOListElement>(null);
  const counted = useRef(steps.length);
  const links = chainOf(specs);
  const newest = links.findIndex(({ position }) => position === steps.length - 1);
  useEffect(() => {
    if (steps.length === counted.current + 1)
      list.current!.querySelectorAll('.step-card')[newest]?.scrollIntoView({ block: 'nearest' });
    counted.current = steps.length;
  }, [steps.length, newest]);

  return (
    <ol ref={list} className="sidebar-body steps" aria-label="Chain">
      {links.length === 0 && <li className="note">No augmentations yet. Add one, or type it below.</li>}
      {links.flatMap(({ name, domain, position }, at) => {
        const draw = draws.find((each) => each.position === position && each.name === name);
        return [
          links[at - 1]?.domain !== domain && (
            <li key={domain} className="eyebrow">
              {domainTitles[domain]}
            </li>
          ),
          <StepCard
            key={`${name} ${steps.slice(0, position).filter((step) => step.name === name).length}`}
            position={position}
            step={steps[position]!}
            drawn={draw && describeDraw(draw)}
            onChange={(step) => edit((all) => all.map((each, index) => (index === position ? step : each)))}
            isFirst={links[at - 1]?.domain !== domain}
            isLast={links[at + 1]?.domain !== domain}
            move={(by) => move(position, by)}
            remove={() => edit((all) => all.filter((_, index) => index !== position))}
          />,
        ];
      })}
    </ol>
  );
}

export function ChainPanel({ chain, draws }: { chain: ChainEditor; draws: Draw[] }) {
  const problemId = useId();
  return (
    <aside className="sidebar chain-panel" aria-label="Augmentations">
      <header className="row">
        <h1 className="page-title">Augment</h1>
        <AddMenu chain={chain} />
      </header>
      <Steps chain={chain} draws={draws} />
      <footer>
        <HeldOutFold />
        <textarea
          className="input"
          aria-label="Chain as text"
          aria-invalid={chain.problem !== null}
          aria-describedby={problemId}
          placeholder="noise[p=0.5,snr=20:5~3]"
          spellCheck={false}
          rows={4}
          value={chain.text}
          onChange={({ target }) => chain.setText(target.value)}
        />
        <p id={problemId} className={chain.problem ? 'danger' : 'note'} role={chain.problem ? 'alert' : undefined}>
          {chain.problem ?? 'As in Coqui STT. The chain is saved in the recipe.'}
        </p>
      </footer>
    </aside>
  );
}
