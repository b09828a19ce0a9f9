// PLACEHOLDER
export const draftTasks = {};
