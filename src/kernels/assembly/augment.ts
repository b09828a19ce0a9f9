// PLACEHOLDER
export function augmentPlaceholder(): void {}
