// Warps a matrix by given points, for test_augment.py. The command line draws its own, and does not print them.
import { readFileSync } from 'node:fs';
import { warp } from '../../src/augment/spectrogram.ts';

const { rows, settings, points } = JSON.parse(readFileSync(0, 'utf8'));
const matrix = { frames: rows.length, width: rows[0].length, values: Float32Array.from(rows.flat()) };
console.log(JSON.stringify([...warp(matrix, settings, points.flat()).values]));
