// PLACEHOLDER
export const checkRequests = {};

export interface CheckResponses {}
