// PLACEHOLDER
export const augmentTasks = {};
