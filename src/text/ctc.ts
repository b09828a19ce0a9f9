/** The fewest output frames that CTC can align with these ids: one each, and a blank between equal neighbours. */
export function ctcFramesNeeded(ids: ArrayLike<number>): number {
  let frames = ids.length;
  for (let index = 1; index < ids.length; index++) {
    if (ids[index] === ids[index - 1]) frames++;
  }
  return frames;
}
