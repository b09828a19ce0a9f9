// Importing the library through named exports lets the bundler leave out the rest of it.
export { listFiles, modelInfo } from '@huggingface/hub';
