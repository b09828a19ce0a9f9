/** Remembers the result for the last few keys. A failure is not remembered. */
export function rememberLatest<T>(size: number) {
  const results = new Map<string, Promise<T>>();
  return (keyParts: unknown[], compute: () => Promise<T>): Promise<T> => {
    const key = JSON.stringify(keyParts);
    const result = results.get(key) ?? compute();
    results.delete(key);
    results.set(key, result);
    result.catch(() => results.delete(key));
    if (results.size > size) results.delete(results.keys().next().value!);
    return result;
  };
}
