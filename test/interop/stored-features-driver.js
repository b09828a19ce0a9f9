// Prints the stored features of each clip of the dataset at a path, for test_manifests.py.
import { detectSources } from '../../src/formats/detect.ts';
import { readSource } from '../../src/formats/read.ts';
import { loadStoredFeatures } from '../../src/formats/stored-features.ts';

async function main(path) {
  const [source] = await detectSources(path);
  for await (const { clips, problems } of readSource(source)) {
    if (problems.length > 0) throw new Error(JSON.stringify(problems));
    for (const { id, features } of clips) {
      const { frames, width, values } = await loadStoredFeatures(features);
      console.log(JSON.stringify({ id, shape: [frames, width], values: [...values] }));
    }
  }
}

void main(process.argv[2]);
