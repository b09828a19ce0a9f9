import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';

export const COMMIT = 'c0ffee'.padEnd(40, '0');

/**
 * A model hub on loopback with one repository. `files` holds buffers by path; those named *.onnx are large files.
 * `hub.send` may be replaced, to make a download go wrong.
 */
export async function startMockHub(name, files) {
  const hub = { requests: [], send: (response, bytes) => response.end(bytes) };
  const tree = Object.entries(files).map(([path, bytes]) => ({
    type: 'file',
    path,
    size: bytes.length,
    oid: createHash('sha1').update(`blob ${bytes.length}\0`).update(bytes).digest('hex'),
    lfs: path.endsWith('.onnx') ? { oid: createHash('sha256').update(bytes).digest('hex') } : undefined,
  }));
  const server = createServer((request, response) => {
    const path = request.url.split('?')[0];
    hub.requests.push(path);
    const json = (value) => response.setHeader('Content-Type', 'application/json').end(JSON.stringify(value));
    const file = files[path.replace(`/${name}/resolve/${COMMIT}/`, '')];
    if (path === `/api/models/${name}/revision/main`) json({ id: name, sha: COMMIT });
    else if (path === `/api/models/${name}/tree/${COMMIT}`) json(tree);
    else if (file) hub.send(response.setHeader('Content-Length', file.length), file);
    else response.writeHead(404).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return Object.assign(hub, {
    url: `http://127.0.0.1:${server.address().port}`,
    close: () => server.close().closeAllConnections(),
  });
}
