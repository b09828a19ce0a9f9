// PLACEHOLDER
export const checkTasks = {};
