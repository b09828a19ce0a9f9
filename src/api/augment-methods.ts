// PLACEHOLDER
export const augmentRequests = {};

export interface AugmentResponses {}
