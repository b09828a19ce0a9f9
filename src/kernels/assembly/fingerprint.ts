// PLACEHOLDER
export function fingerprintPlaceholder(): void {}
