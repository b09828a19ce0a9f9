// PLACEHOLDER
export async function benchAudit({ python, workDir }) {
  return [python, workDir].slice(2);
}
