import { formatBytes, formatNumber, formatShare } from '../../src/units.ts';
import { useDataset } from '../engine/status.ts';
import { useEngine } from '../engine/use-engine.ts';
import { Failure, Loading } from '../ui/states.tsx';
import { samplerSummaries } from './samplers.ts';
import { trySettings, useTrial, type EpochPlan } from './trial.ts';

export function SamplerTable({ plan }: { plan: EpochPlan }) {
  const { recipe } = useDataset();
  const { data: rows, error, stale } = useEngine('compareSamplers', plan);
  if (error) return <Failure title="The samplers could not be compared" error={error} />;
  if (!rows) return <Loading title="Running every sampler" />;

  const current = plan.batching.sampler ?? recipe.batching.sampler;
  const most = Math.max(0.01, ...rows.map(({ totals }) => totals.padding));
  return (
    <>
      <p className="muted">
        The same clips under each sampler, with the settings that it reads. Smaller batches pad less, so weigh padding
        against steps and the largest batch.
      </p>
      <table className="samplers" aria-label="Samplers" aria-busy={stale}>
        <thead>
          <tr>
            <th>Sampler</th>
            <th>Padding</th>
            <th>Token padding</th>
            <th>Steps</th>
            <th>Largest batch</th>
            <th>Dropped</th>
          </tr>
        </thead>
        <tbody>
          {rows.map(({ sampler, totals }) => (
            <tr key={sampler} aria-current={sampler === current}>
              <th scope="row">
                <button
                  title="Open its epoch"
                  onClick={() => {
                    trySettings({ sampler });
                    useTrial.setState({ tab: 'epoch' });
                  }}
                >
                  <strong>{sampler}</strong> <span className="muted">{samplerSummaries[sampler]}</span>
                </button>
              </th>
              <td>
                <div className="row">
                  <span>{totals.steps > 0 ? formatShare(totals.padding) : '–'}</span>
                  <span className="meter">
                    <span style={{ width: `${(100 * totals.padding) / most}%` }} />
                  </span>
                </div>
              </td>
              <td>{formatShare(totals.tokenPadding)}</td>
              <td>{formatNumber(totals.steps)}</td>
              <td>{formatBytes(totals.largestBytes)}</td>
              <td>{formatNumber(totals.dropped)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </>
  );
}
