// PLACEHOLDER
import type { Command } from 'commander';

export function addCheckCommands(program: Command): void {
  void program;
}
