import './batches.css';
import { Tabs } from 'radix-ui';
import { useDataset } from '../engine/status.ts';
import { useSettled } from '../ui/hooks.ts';
import { Loading } from '../ui/states.tsx';
import { Epoch } from './epoch.tsx';
import { Planner } from './planner.tsx';
import { SamplerTable } from './sampler-table.tsx';
import { TrialControls } from './trial-controls.tsx';
import { useEpochPlan, useTrial, type Tab } from './trial.ts';

const tabs = [
  { name: 'epoch', title: 'Epoch', Content: Epoch },
  { name: 'samplers', title: 'Compare samplers', Content: SamplerTable },
  { name: 'planner', title: 'Bucket planner', Content: Planner },
];

export function BatchesView() {
  const { phase } = useDataset();
  const tab = useTrial((trial) => trial.tab);
  const plan = useSettled(useEpochPlan(), 250);
  return (
    <>
      <TrialControls />
      <Tabs.Root className="batches" value={tab} onValueChange={(name) => useTrial.setState({ tab: name as Tab })}>
        <Tabs.List className="tabs" aria-label="Batches">
          {tabs.map(({ name, title }) => (
            <Tabs.Trigger key={name} value={name}>
              {title}
            </Tabs.Trigger>
          ))}
        </Tabs.List>
        {tabs.map(({ name, Content }) => (
          <Tabs.Content key={name} value={name} className="page" tabIndex={-1}>
            {phase === 'ready' ? (
              <Content plan={plan} />
            ) : (
              <Loading title="Waiting for the audio to be measured">
                Padding depends on each clip’s real length.
              </Loading>
            )}
          </Tabs.Content>
        ))}
      </Tabs.Root>
    </>
  );
}
