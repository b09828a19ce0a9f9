// PLACEHOLDER
export function measurePlaceholder(): void {}
