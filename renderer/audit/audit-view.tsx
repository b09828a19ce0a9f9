// PLACEHOLDER
export function AuditView() {
  return null;
}
