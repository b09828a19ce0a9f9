const isMac = /Mac/.test(navigator.userAgent);

/** The label of a shortcut that takes Ctrl, or Command on a Mac. */
export const withModifier = (key: string) => (isMac ? `⌘${key}` : `Ctrl+${key}`);
export const REDO_KEYS = isMac ? '⇧⌘Z' : 'Ctrl+Shift+Z';

const within = (target: EventTarget | null, selector: string) =>
  target instanceof Element && !!target.closest(selector);

export const isTextField = (target: EventTarget | null) =>
  within(target, 'textarea, input:not([type=checkbox], [type=radio])');

/** Space and Enter already mean something on these. */
export const isControl = (target: EventTarget | null) => within(target, 'button, input, a, summary');

/** True when a key press belongs to the field, menu or dialog that has the focus, and so is no shortcut. */
export function isTaken(event: KeyboardEvent): boolean {
  const { target } = event;
  return event.defaultPrevented || isTextField(target) || within(target, 'select, [role=dialog], [role=menu]');
}

/** True for a key that an input method is using. Safari ends the composition first, and leaves only the code 229. */
export const isComposing = (event: KeyboardEvent) => event.isComposing || event.keyCode === 229;

/** Puts the focus on the view's list, or if it has none, where Tab goes on from the view's start. */
export function focusView(): void {
  (document.querySelector<HTMLElement>('main .long-table') ?? document.querySelector('main'))?.focus();
}
