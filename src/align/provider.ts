import { loadOnnx } from '../models/session.ts';
import { OnnxGraph } from './convert/onnx-graph.ts';

/** The first of these providers of ONNX Runtime that can run a tiny graph here, or "cpu". */
export async function findProvider(wanted: string[]): Promise<string> {
  const { InferenceSession, Tensor, listSupportedBackends, env } = await loadOnnx();
  // A provider that is missing is the usual case, and nothing to print.
  env.logLevel = 'fatal';
  const graph = new OnnxGraph();
  const bytes = Buffer.concat(graph.finish(graph.op('Relu', [graph.input('x', [1])]), 'y', [1]));
  for (const name of wanted.filter((each) => listSupportedBackends().some(({ name }) => name === each))) {
    try {
      const session = await InferenceSession.create(bytes, { executionProviders: [name], logSeverityLevel: 4 });
      await session.run({ x: new Tensor('float32', [1]) });
      await session.release();
      return name;
    } catch {
      continue;
    }
  }
  return 'cpu';
}
