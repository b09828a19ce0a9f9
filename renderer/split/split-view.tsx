// PLACEHOLDER
export function SplitView() {
  return null;
}
