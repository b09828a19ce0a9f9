// PLACEHOLDER
export const draftRequests = {};

export interface DraftResponses {}
