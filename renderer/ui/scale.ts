// The whole window grows with the root's font size, which base.css raises in a very large window. The build turns the
// pixels of stylesheets into rem; lengths that are set from code go through this file.
import { create } from 'zustand';

const PIXELS_PER_REM = 16;

/** A length in the pixels that the stylesheets are written in, as CSS that grows with the window. */
export const rem = (pixels: number) => `${pixels / PIXELS_PER_REM}rem`;

const measure = () => parseFloat(getComputedStyle(document.documentElement).fontSize) / PIXELS_PER_REM;

/** CSS pixels for each pixel of the stylesheets. */
export const useScale = create<number>(measure);
addEventListener('resize', () => useScale.setState(measure(), true));
