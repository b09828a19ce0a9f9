// PLACEHOLDER
import type { Command } from 'commander';

export function addSplitCommands(program: Command): void {
  void program;
}
