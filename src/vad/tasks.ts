// PLACEHOLDER
export const splitTasks = {};
