// The least of the DevTools protocol that drives a page. Playwright would have the browser report and keep every
// response, which adds to the times and the memory that are being measured.
import { spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';

/** Starts Chromium or an Electron app, and resolves once it shows a page whose address starts with `origin`. */
export async function launchWithPage(program, options, env, origin) {
  const child = spawn(program, ['--remote-debugging-pipe', ...options], {
    env,
    stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'],
  });
  const waiting = new Map();
  let [sent, unread] = [0, ''];
  child.stdio[4].setEncoding('utf8').on('data', (chunk) => {
    const messages = (unread + chunk).split('\0');
    unread = messages.pop();
    for (const message of messages.map((text) => JSON.parse(text))) waiting.get(message.id)?.(message);
  });
  child.once('exit', () => waiting.forEach((answer) => answer({ error: { message: `${program} has ended.` } })));

  async function send(method, params, sessionId) {
    const id = ++sent;
    child.stdio[3].write(`${JSON.stringify({ id, method, params, sessionId })}\0`);
    const { result, error } = await new Promise((answer) => waiting.set(id, answer));
    waiting.delete(id);
    if (error) throw new Error(error.message);
    return result;
  }

  let target;
  while (!target) {
    await sleep(500);
    target = (await send('Target.getTargets')).targetInfos.find(({ url }) => url.startsWith(origin));
  }
  const { sessionId } = await send('Target.attachToTarget', { targetId: target.targetId, flatten: true });
  const page = {
    send: (method, params) => send(method, params, sessionId),
    /** Calls `work` in the page. Its argument and its result cross as JSON. */
    async evaluate(work, argument) {
      const expression = `(${work})(${JSON.stringify(argument)})`;
      const options = { expression, awaitPromise: true, returnByValue: true, userGesture: true };
      const { result, exceptionDetails } = await page.send('Runtime.evaluate', options);
      if (exceptionDetails) throw new Error(exceptionDetails.exception.description);
      return result.value;
    },
  };
  return { child, page };
}
