// PLACEHOLDER
export const splitRequests = {};

export interface SplitResponses {}
