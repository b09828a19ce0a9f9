import type { Responses } from '../../src/api/responses.ts';
import type { Finding } from '../../src/audit/finding.ts';
import { createDatasetStore } from '../state/dataset-store.ts';
import { showView } from '../state/navigation.ts';

export type Place = NonNullable<Responses['reviewPlace']> & { accepted?: boolean };

/** Where the review is, while other views are shown. `asked` is a place that the review should go to. */
export const usePlace = createDatasetStore<{ place: Place | null; asked: Place | null }>({ place: null, asked: null });

export function showFinding({ code, severity, id, isAccepted }: Finding): void {
  usePlace.setState({ asked: { code, severity, id, index: 0, accepted: isAccepted } });
  showView('audit');
}
