import { createDatasetStore } from '../state/dataset-store.ts';
import type { Problem } from './draft.ts';
import { labelOf, variantsOf, type Schema, type Settings } from './schema.ts';
import { isUnder, SettingsGroup } from './settings-form.tsx';

/** The top-level group that the form shows, or null for the settings that are in none. */
const useSection = createDatasetStore<{ section: string | null }>({ section: 'audio' });

interface SectionsProps {
  schema: Schema;
  settings: Settings;
  problems: Problem[];
  onChange: (settings: Settings) => void;
}

/** The form, one group of the recipe at a time. */
export function Sections({ schema, settings, problems, onChange }: SectionsProps) {
  const { section } = useSection();
  const fields = schema.properties!;
  const groups = Object.keys(fields).filter((key) => variantsOf(fields[key]!).length > 0);
  const sectionOf = (problem: Problem) => groups.find((group) => isUnder(problem, group)) ?? null;
  return (
    <div className="recipe-form">
      <nav aria-label="Groups of settings">
        {[null, ...groups].map((key) => {
          const wrong = problems.filter((problem) => problem.key !== '' && sectionOf(problem) === key).length;
          return (
            <button
              key={key}
              className="list-row"
              aria-current={key === section}
              onClick={() => useSection.setState({ section: key })}
            >
              {key === null ? 'General' : labelOf(key)}{' '}
              {wrong > 0 ? (
                <span className="badge danger push">{wrong}</span>
              ) : (
                key !== null && settings[key] === null && <span className="note push">off</span>
              )}
            </button>
          );
        })}
      </nav>
      <div key={section}>
        <SettingsGroup
          title={section === null ? 'General' : labelOf(section)}
          path={section === null ? [] : [section]}
          schema={section === null ? schema : fields[section]!}
          value={section === null ? settings : settings[section]}
          problems={problems}
          onChange={(value) => onChange(section === null ? (value as Settings) : { ...settings, [section]: value })}
        />
      </div>
    </div>
  );
}
