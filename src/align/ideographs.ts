/** Chinese and Japanese are written without spaces, so each character counts as a word. */
export const IDEOGRAPH = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー]/u;
