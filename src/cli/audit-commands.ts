// PLACEHOLDER
import type { Command } from 'commander';

export function addAuditCommands(program: Command): void {
  void program;
}
