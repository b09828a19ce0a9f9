import { isHubName } from '../models/model.ts';
import { expandHome } from './browse.ts';

/** A model as it was typed into the page. A name on the hub must not be made into a path. */
export const modelSource = (typed: string) => (isHubName(typed) ? typed : expandHome(typed));
