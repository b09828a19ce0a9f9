// PLACEHOLDER
import type { Command } from 'commander';

export function addAugmentCommands(program: Command): void {
  void program;
}
