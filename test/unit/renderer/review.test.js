import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Review } from '../../../renderer/audit/review.ts';

const scope = { group: { code: 'digits', severity: 'info' }, filter: [], accepted: false };
const tick = () => new Promise(setImmediate);

/** A review over an engine whose every call takes the next of `delays`, in turns of the event loop. */
function reviewOf(count, delays = [0]) {
  const all = Array.from({ length: count }, (_, n) => `clip-${n}`);
  const gone = [];
  let calls = 0;
  let running = 0;
  let edits = Promise.resolve();
  const slowly = async (work) => {
    running++;
    const wait = async () => {
      for (let turns = delays[calls++ % delays.length]; turns > 0; turns--) await tick();
    };
    await wait();
    const result = work();
    await wait();
    running--;
    return result;
  };
  const inTurn = (work) => (edits = edits.then(() => slowly(work)));
  const list = (_, { offset, limit, locate }) =>
    slowly(() => {
      const open = all.filter((id) => !gone.includes(id));
      const findings = open.slice(offset, offset + limit).map((id) => ({ id }));
      return { total: open.length, findings, located: open.includes(locate) ? open.indexOf(locate) : null };
    });
  const review = new Review(list, 3);
  const exclude = () => {
    const id = review.pending?.finding.id;
    return (
      id &&
      review.handle(
        'Excluded',
        inTurn(() => gone.push(id)),
      )
    );
  };
  const undo = () => review.revisit(() => inTurn(() => gone.pop() ?? null));
  return {
    review,
    gone,
    press: (key) => review.inOrder({ exclude, undo }[key] ?? (() => review.move(key))),
    async rest() {
      do await tick();
      while (running > 0);
      return review.pending?.finding.id ?? null;
    },
  };
}

async function started(count, delays, spot) {
  const session = reviewOf(count, delays);
  session.review.inOrder(() => session.review.open(scope, spot));
  await session.rest();
  return session;
}

test('keys that outrun the engine act on the same clips as keys that wait for it', async () => {
  const keys = fc.array(
    fc.oneof({ arbitrary: fc.constant('exclude'), weight: 2 }, fc.constantFrom('undo', 1, 1, -1, Infinity, -Infinity)),
    { maxLength: 30, size: 'max' },
  );
  const delays = fc.array(fc.nat(4), { minLength: 1, maxLength: 9 });
  await fc.assert(
    fc.asyncProperty(
      fc.integer({ min: 1, max: 20 }),
      keys,
      delays,
      fc.array(fc.constantFrom(0, 0, 0, 1, 3), { minLength: 1 }),
      async (count, keys, delays, gaps) => {
        const [slow, fast] = [await started(count), await started(count, delays)];
        for (const [index, key] of keys.entries()) {
          slow.press(key);
          await slow.rest();
          fast.press(key);
          for (let turns = gaps[index % gaps.length]; turns > 0; turns--) await tick();
        }
        expect(await fast.rest()).toBe(await slow.rest());
        expect(fast.gone).toEqual(slow.gone);
      },
    ),
    { seed: 5, numRuns: 500 },
  );
});

test('handling a finding goes on to the next, and stops at the end rather than turning back', async () => {
  const { press, rest, gone } = await started(12, [2]);
  press(1);
  for (let n = 0; n < 20; n++) press('exclude');
  expect(await rest()).toBe(null);
  expect(gone).toEqual(Array.from({ length: 11 }, (_, n) => `clip-${n + 1}`));
  press(-1);
  expect(await rest()).toBe('clip-0');
});

test('a finding that something else settles keeps the cursor, so that no key lands on an unseen clip', async () => {
  const { review, press, rest, gone } = await started(12, [1], { id: 'clip-8', index: 0 });
  expect(review.state.cursor.index).toBe(8);
  gone.push('clip-2', 'clip-8');
  await review.refresh();
  press('exclude');
  expect(await rest()).toBe(null);
  expect(gone).toHaveLength(2);
  press(1);
  expect(await rest()).toBe('clip-9');
});

test('a remembered clip that has left the list gives way to the finding in its place', async () => {
  expect(await (await started(30, [0], { id: 'absent', index: 17 })).rest()).toBe('clip-17');
  expect(await (await started(30, [0], { id: 'absent', index: 900 })).rest()).toBe('clip-29');
});

test('keys that wait behind a failed read are dropped', async () => {
  const review = new Review(() => Promise.reject(new Error('gone')));
  let isRun = false;
  review.inOrder(() => review.open(scope));
  review.inOrder(() => (isRun = true));
  await tick();
  expect([review.state.error.message, isRun]).toEqual(['gone', false]);
});
