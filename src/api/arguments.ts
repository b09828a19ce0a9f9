// What the methods' tables share.
import * as z from 'zod';
import { filterFields, operators } from '../project/filter.ts';

export const count = z.int().nonnegative();
export const path = z.string().min(1);
/** `DatasetStatus.key`. A page that still shows another dataset is refused, so it cannot edit the wrong one. */
export const inDataset = z.object({ dataset: z.string() });
export const oneClip = inDataset.extend({ id: z.string() });
export const filter = z.array(
  z.object({
    field: z.union([z.enum(filterFields), z.templateLiteral(['field:', z.string()])]),
    op: z.enum(operators),
    values: z.array(z.string()),
  }),
);

export type HandlersOf<
  Requests extends Record<string, z.ZodType>,
  Responses extends Record<keyof Requests, unknown>,
> = {
  [M in keyof Requests]: (request: z.output<Requests[M]>) => Responses[M] | Promise<Responses[M]>;
};
