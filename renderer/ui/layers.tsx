import { Check, X, type LucideIcon } from 'lucide-react';
import { Dialog as RadixDialog, DropdownMenu } from 'radix-ui';
import { useRef, useState, type ReactNode } from 'react';
import { Button } from './controls.tsx';
import { focusView } from './keyboard.ts';
import { rem } from './scale.ts';

interface DialogProps {
  title: string;
  description?: string;
  width: number;
  /** A selector for what takes the focus, in place of the first control. */
  focus?: string;
  onClose: () => void;
  children: ReactNode;
}

/** A modal dialog, open for as long as it is rendered. */
export function Dialog({ title, description, width, focus, onClose, children }: DialogProps) {
  const [opener] = useState(() => document.activeElement as HTMLElement | null);
  function focusChosen(event: Event) {
    const chosen = focus && (event.target as HTMLElement).querySelector<HTMLElement>(focus);
    if (!chosen) return;
    event.preventDefault();
    chosen.focus();
  }
  // The opener may have gone meanwhile, as a menu's item or a button in another dialog has.
  function restoreFocus() {
    if (document.activeElement === document.body) opener?.focus();
    if (document.activeElement === document.body) focusView();
  }
  return (
    <RadixDialog.Root open onOpenChange={onClose}>
      <RadixDialog.Portal>
        <RadixDialog.Overlay className="scrim" />
        <RadixDialog.Content
          className="dialog"
          style={{ width: rem(width) }}
          onOpenAutoFocus={focusChosen}
          onCloseAutoFocus={restoreFocus}
          {...(!description && { 'aria-describedby': undefined })}
        >
          <header>
            <RadixDialog.Title>{title}</RadixDialog.Title>
            {description && <RadixDialog.Description className="muted">{description}</RadixDialog.Description>}
          </header>
          {children}
          <RadixDialog.Close asChild>
            <Button kind="quiet" className="square dialog-close" icon={X} aria-label="Close" />
          </RadixDialog.Close>
        </RadixDialog.Content>
      </RadixDialog.Portal>
    </RadixDialog.Root>
  );
}

interface MenuProps {
  trigger: ReactNode;
  align?: 'start' | 'end';
  children: ReactNode;
}

export function Menu({ trigger, align = 'start', children }: MenuProps) {
  // After a menu is used by pointer the focus goes back to where it was, so that Space plays and does not reopen it.
  const focusedBefore = useRef<HTMLElement | null>(null);
  function restoreFocus(event: Event) {
    if (!focusedBefore.current) return;
    event.preventDefault();
    if (document.activeElement === document.body) focusedBefore.current.focus({ preventScroll: true });
    focusedBefore.current = null;
  }
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger
        asChild
        onPointerDown={() => (focusedBefore.current ??= document.activeElement as HTMLElement)}
      >
        {trigger}
      </DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content
          className="menu"
          align={align}
          sideOffset={4}
          collisionPadding={8}
          onCloseAutoFocus={restoreFocus}
        >
          {children}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}

interface MenuItemProps {
  icon?: LucideIcon;
  /** Makes the item one that can be ticked. */
  checked?: boolean;
  detail?: string;
  onSelect: (event: Event) => void;
  children: string;
}

export function MenuItem({ icon, checked, detail, onSelect, children }: MenuItemProps) {
  const Icon = checked ? Check : icon;
  const Item = checked === undefined ? DropdownMenu.Item : DropdownMenu.CheckboxItem;
  return (
    <Item className="menu-item" textValue={children} onSelect={onSelect} {...(checked && { checked })}>
      {Icon ? <Icon /> : <span />}
      <span className="truncate">{children}</span>
      {detail && <small className="truncate">{detail}</small>}
    </Item>
  );
}

export const MenuLabel = ({ children }: { children: string }) => (
  <DropdownMenu.Label className="menu-label">{children}</DropdownMenu.Label>
);

export const MenuSeparator = () => <DropdownMenu.Separator className="menu-separator" />;
