import { memo } from 'react';
import type { ModelInput } from '../../../src/api/responses.ts';
import { formatCount, formatNumber } from '../../../src/units.ts';
import { useDataset } from '../../engine/status.ts';
import type { Answer } from '../../engine/use-engine.ts';
import { showView } from '../../state/navigation.ts';
import { nameCharacters, visible } from '../../ui/marked-text.tsx';
import { Callout } from '../../ui/states.tsx';

const MOST_TOKENS = 1000;

function Tokens({ tokens }: { tokens: NonNullable<ModelInput['text']>['tokens'] }) {
  return (
    <ol className="tokens" aria-label="Tokens">
      {tokens.slice(0, MOST_TOKENS).map(({ piece, id }, index) => (
        <li
          key={index}
          data-unknown={id === null}
          title={id === null ? `Outside the alphabet: ${nameCharacters(piece)}` : undefined}
        >
          <bdi className={piece === ' ' ? 'faint' : undefined}>{visible(piece)}</bdi>
          <small>{id ?? '?'}</small>
        </li>
      ))}
      {tokens.length > MOST_TOKENS && <li>and {formatNumber(tokens.length - MOST_TOKENS)} more</li>}
    </ol>
  );
}

const Facts = memo(function Facts({ input: { arrays, kept, text, classLabel, frameLabels } }: { input: ModelInput }) {
  return (
    <dl className="facts-list">
      {arrays.length > 0 && (
        <>
          <dt>Arrays</dt>
          <dd className="arrays">
            {arrays.map(({ name, shape }) => (
              <code key={name}>
                {name} <span className="muted">[{shape.join(' × ')}]</span>
              </code>
            ))}
          </dd>
        </>
      )}
      {kept && (
        <>
          <dt>Audio kept</dt>
          <dd>
            {kept.startSeconds.toFixed(2)} to {kept.endSeconds.toFixed(2)} s <span className="muted">· {kept.why}</span>
          </dd>
        </>
      )}
      {classLabel && (
        <>
          <dt>Class</dt>
          <dd>
            <bdi>{classLabel.name}</bdi> <span className="muted">· id {classLabel.id}</span>
          </dd>
        </>
      )}
      {frameLabels && (
        <>
          <dt>Frame labels</dt>
          <dd>{formatCount(frameLabels.length, 'run')}, drawn above the time axis</dd>
        </>
      )}
      {text?.pieces.some(({ lost }) => lost) && (
        <>
          <dt>Losses</dt>
          <dd className="muted" dir="auto">
            {text.pieces.map(({ text, lost }, index) =>
              lost ? (
                <del key={index} title={`Erased: ${nameCharacters(text)}`}>
                  {visible(text)}
                </del>
              ) : (
                text
              ),
            )}
          </dd>
        </>
      )}
      {text && text.normalised !== '' && (
        <>
          <dt>Normalised</dt>
          <dd dir="auto">{text.normalised}</dd>
        </>
      )}
      {text && text.tokens.length > 0 && (
        <>
          <dt>{formatCount(text.tokens.length, 'token')}</dt>
          <dd>
            <Tokens tokens={text.tokens} />
          </dd>
        </>
      )}
    </dl>
  );
});

export function ModelInputPanel({ answer: { data, error, stale } }: { answer: Answer<'clipModelInput'> }) {
  const { recipe, phase } = useDataset();
  return (
    <section aria-label="What the model gets" aria-busy={stale}>
      <header className="row">
        <h3 className="eyebrow">What the model gets</h3>
        <button className="link push" title="Show the recipe" onClick={() => showView('recipe')}>
          {recipe.name}
        </button>
      </header>
      {error && <Callout tone="danger">{error.message}</Callout>}
      {data?.leftOut && (
        <Callout tone={data.leftOut.code === 'excluded' ? 'info' : 'warning'}>
          <strong>Left out of exports.</strong> {data.leftOut.message}
        </Callout>
      )}
      {!data && !error && (
        <p className="faint late">
          {phase === 'reading'
            ? 'Waiting for every row to be read, since the alphabet may depend on them.'
            : 'Applying the recipe…'}
        </p>
      )}
      {data && <Facts input={data} />}
    </section>
  );
}
