// PLACEHOLDER
export async function benchSplit({ python, workDir }) {
  return [python, workDir].slice(2);
}
