/**
 * The settings that change on trying a sampler. Every bucket has a last batch of its own, so a `dropLast` that cost
 * another sampler a few clips would cost buckets most of a small set. Pure, so the page uses it too.
 */
export function switchSampler(from: unknown, sampler: string): { sampler: string; dropLast?: false } {
  return sampler === 'buckets' && from !== 'buckets' ? { sampler, dropLast: false } : { sampler };
}
