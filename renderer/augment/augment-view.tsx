// PLACEHOLDER
export function AugmentView() {
  return null;
}
