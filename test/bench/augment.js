// PLACEHOLDER
export async function benchAugment({ python, workDir }) {
  return [python, workDir].slice(2);
}
