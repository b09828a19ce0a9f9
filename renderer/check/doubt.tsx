import { DOUBTFUL } from '../../src/align/results.ts';

export function Doubt({ value }: { value: number }) {
  return (
    <span className="doubt number" data-doubtful={value >= DOUBTFUL} style={{ ['--doubt' as string]: value }}>
      {value.toFixed(2)}
    </span>
  );
}
