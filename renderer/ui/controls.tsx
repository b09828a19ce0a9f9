import { ChevronDown, type LucideIcon } from 'lucide-react';
import { RadioGroup, Tooltip } from 'radix-ui';
import {
  memo,
  useCallback,
  useEffect,
  useLayoutEffect,
  useRef,
  useState,
  type ComponentProps,
  type ReactNode,
} from 'react';
import { flushSync } from 'react-dom';
import { isComposing } from './keyboard.ts';

interface ButtonProps extends ComponentProps<'button'> {
  icon?: LucideIcon;
  kind?: 'primary' | 'plain' | 'quiet';
}

/** While it has the keyboard's focus, a disabled button only acts disabled, since the browser would drop that focus. */
export function Button({ icon: Icon, kind = 'plain', className = '', disabled, children, ...rest }: ButtonProps) {
  const [hasFocus, setHasFocus] = useState(false);
  return (
    <button
      type="button"
      className={`button ${kind} ${className}`}
      {...rest}
      disabled={disabled && !hasFocus}
      {...(disabled && hasFocus && { 'aria-disabled': true, onClick: (event) => event.preventDefault() })}
      onFocus={(event) => {
        setHasFocus(event.currentTarget.matches(':focus-visible'));
        rest.onFocus?.(event);
      }}
      onBlur={(event) => {
        setHasFocus(false);
        rest.onBlur?.(event);
      }}
    >
      {Icon && <Icon />}
      {children}
    </button>
  );
}

/** Submitting calls `onSubmit`, and does not leave the page. */
export function Form({ onSubmit, ...rest }: Omit<ComponentProps<'form'>, 'onSubmit'> & { onSubmit: () => void }) {
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit();
      }}
      {...rest}
    />
  );
}

interface HintProps {
  text: string;
  keys?: string;
  delayMs?: number;
  children: ReactNode;
}

export function Hint({ text, keys, delayMs, children }: HintProps) {
  return (
    <Tooltip.Root delayDuration={delayMs}>
      <Tooltip.Trigger asChild>{children}</Tooltip.Trigger>
      <Tooltip.Portal>
        <Tooltip.Content className="hint" side="bottom" sideOffset={6} collisionPadding={8}>
          {text} {keys && <kbd>{keys}</kbd>}
        </Tooltip.Content>
      </Tooltip.Portal>
    </Tooltip.Root>
  );
}

/** A click leaves the focus where it was, so that Space and the arrows go on working on the clip. */
export const keepFocus = (event: { preventDefault(): void }) => event.preventDefault();

type IconButtonProps = ButtonProps & { icon: LucideIcon; label: string; keys?: string };

const HintedIcon = memo(function HintedIcon({ label, keys, ...rest }: IconButtonProps) {
  return (
    <Hint text={label} keys={keys}>
      <Button kind="quiet" className="square" aria-label={label} onMouseDown={keepFocus} {...rest} />
    </Hint>
  );
});

/** A hint is a dozen components, so a new `onClick` alone does not render it again. */
export function IconButton({ onClick, ...rest }: IconButtonProps) {
  const latest = useRef(onClick);
  useLayoutEffect(() => void (latest.current = onClick));
  const click = useCallback<NonNullable<typeof onClick>>((event) => latest.current?.(event), []);
  return <HintedIcon {...rest} onClick={click} />;
}

interface SegmentedProps<T extends string> {
  label: string;
  value: T | null;
  options: readonly { value: T; label: string; disabled?: boolean }[];
  onChange: (value: T) => void;
}

export function Segmented<T extends string>({ label, value, options, onChange }: SegmentedProps<T>) {
  return (
    <RadioGroup.Root className="segmented" aria-label={label} value={value} onValueChange={(v) => onChange(v as T)}>
      {options.map((option) => (
        <RadioGroup.Item key={option.value} value={option.value} disabled={option.disabled}>
          {option.label}
        </RadioGroup.Item>
      ))}
    </RadioGroup.Root>
  );
}

export function Select(props: ComponentProps<'select'>) {
  return (
    <span className="select">
      <select className="input" {...props} />
      <ChevronDown />
    </span>
  );
}

export function Checkbox({ children, ...rest }: ComponentProps<'input'>) {
  return (
    <label className="checkbox">
      <input type="checkbox" {...rest} />
      {children}
    </label>
  );
}

export function Field({ label, children }: { label: string; children: ReactNode }) {
  return (
    <label className="field">
      <span>{label}</span>
      {children}
    </label>
  );
}

interface ParsedInputProps<T> extends Omit<ComponentProps<'input'>, 'value' | 'onChange'> {
  /** The current value, as text. */
  text: string;
  /** Undefined for text that is not a value. */
  parse: (text: string) => T | undefined;
  onChange: (value: T) => void;
}

/** Reports each value as it is typed, and leaves half-typed text alone until the focus goes. */
export function ParsedInput<T>({ text, parse, onChange, ...rest }: ParsedInputProps<T>) {
  const [typed, setTyped] = useState<string | null>(null);
  return (
    <input
      className="input"
      spellCheck={false}
      {...rest}
      value={typed ?? text}
      aria-invalid={(typed !== null && parse(typed) === undefined) || rest['aria-invalid']}
      onBlur={() => setTyped(null)}
      onChange={({ target }) => {
        setTyped(target.value);
        const value = parse(target.value);
        if (value !== undefined) onChange(value);
      }}
    />
  );
}

export function positiveNumber(text: string): number | undefined {
  return Number(text) > 0 && Number.isFinite(Number(text)) ? Number(text) : undefined;
}

export function wholeNumber(least: number, most = Number.MAX_SAFE_INTEGER) {
  return (text: string) => (/^\d+$/.test(text.trim()) && +text >= least && +text <= most ? +text : undefined);
}

/** Takes a real minus sign too, since numbers are shown with one. */
export function numberBetween(least: number, most: number) {
  return (text: string) => {
    const value = text.trim() === '' ? NaN : Number(text.replace('−', '-'));
    return value >= least && value <= most ? value : undefined;
  };
}

interface CommittedInputProps extends Omit<ComponentProps<'input'>, 'value' | 'onChange'> {
  text: string;
  isValid?: (text: string) => boolean;
  onCommit: (text: string) => void;
}

/** For a value that is saved as it is reported: on Enter, or on leaving the field. Esc discards what was typed. */
export function CommittedInput({ text, isValid = () => true, onCommit, onKeyDown, ...rest }: CommittedInputProps) {
  const [typed, setTyped] = useState<string | null>(null);
  const isWrong = typed !== null && !isValid(typed);
  function commit() {
    if (typed !== null && typed !== text && !isWrong) onCommit(typed);
    setTyped(null);
  }
  const field = useRef<HTMLInputElement>(null);
  // A click elsewhere may remove the field before it has lost the focus.
  useEffect(() => {
    const leave = ({ target }: Event) => target !== field.current && field.current?.blur();
    if (typed !== null) document.addEventListener('pointerdown', leave, true);
    return () => document.removeEventListener('pointerdown', leave, true);
  }, [typed]);
  return (
    <input
      ref={field}
      className="input"
      spellCheck={false}
      {...rest}
      value={typed ?? text}
      aria-invalid={isWrong}
      onChange={({ target }) => setTyped(target.value)}
      onBlur={commit}
      onKeyDown={(event) => {
        if (isComposing(event.nativeEvent)) return;
        if (event.key === 'Escape') flushSync(() => setTyped(null));
        if (event.key === 'Enter' && !isWrong) flushSync(commit);
        onKeyDown?.(event);
      }}
    />
  );
}
