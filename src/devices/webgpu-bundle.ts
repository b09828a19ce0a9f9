// The entry point of dist/webgpu.cjs, which keeps TensorFlow.js out of the bundles that every command loads.
export * as tf from '@tensorflow/tfjs-core';
export { WebGPUBackend } from '@tensorflow/tfjs-backend-webgpu';
