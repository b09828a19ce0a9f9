// PLACEHOLDER
export const auditTasks = {};
