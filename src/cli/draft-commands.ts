// PLACEHOLDER
import type { Command } from 'commander';

export function addDraftCommands(program: Command): void {
  void program;
}
