export type UserErrorCode =
  | 'bad-request'
  | 'bad-recipe'
  | 'bad-source'
  | 'bad-project'
  | 'bad-clip'
  | 'no-dataset'
  | 'other-language'
  | 'refused';

/** Something the user can put right. Its message is shown as it is; any other error is a bug. */
export class UserError extends Error {
  constructor(
    readonly code: UserErrorCode,
    message: string,
  ) {
    super(message);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** True for a system error with one of these codes, such as ENOENT. */
export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && codes.includes((error as NodeJS.ErrnoException).code ?? '');
}
