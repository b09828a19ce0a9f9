import { useEffect, useEffectEvent, useRef, useState } from 'react';
import WaveSurfer from 'wavesurfer.js';
import RegionsPlugin, { type Region as Handle, type UpdateSide } from 'wavesurfer.js/plugins/regions';
import type { Segment } from '../../src/vad/segmenter.ts';
import { shareAt, spanOf, timeAt, type TimeRange } from '../clips/timeline/time-range.ts';
import { useSize } from '../ui/hooks.ts';
import { lengthOf, type Region } from './regions.ts';

/** A narrower region has no room for its label. */
const LABEL_PX = 46;

interface RegionLayerProps {
  /** Those in view. */
  regions: Region[];
  range: TimeRange;
  selected: Region | undefined;
  maxSeconds: number;
  onMove: (region: Region, wanted: Partial<Segment>) => Promise<unknown>;
}

/**
 * wavesurfer.js's regions over the view. A browser cannot lay out hours at the width of single samples, so its track is
 * only the view, from 0 to 1, and a region that runs past an edge is cut there.
 */
export function RegionLayer({ regions, range, selected, maxSeconds, onMove }: RegionLayerProps) {
  const container = useRef<HTMLDivElement>(null);
  const { width, height } = useSize(container);
  const [track, setTrack] = useState<{ surfer: WaveSurfer; plugin: ReturnType<typeof RegionsPlugin.create> }>();
  // A drag that changes nothing, since a neighbour is in the way, must still put its region back.
  const [drags, setDrags] = useState(0);
  const handles = useRef<Handle[]>([]);

  const onDragged = useEffectEvent((handle: Handle, side?: UpdateSide) => {
    const region = regions[handles.current.indexOf(handle)];
    const [start, end] = [timeAt(handle.start, range), timeAt(handle.end, range)];
    const wanted = side === 'start' ? { start } : side === 'end' ? { end } : { start, end };
    if (region) void onMove(region, wanted).finally(() => setDrags((count) => count + 1));
  });

  useEffect(() => {
    const plugin = RegionsPlugin.create();
    const silent = { peaks: [[0]], duration: 1, renderFunction: () => {}, interact: false, cursorWidth: 0 };
    const surfer = WaveSurfer.create({ container: container.current!, ...silent, plugins: [plugin] });
    surfer.on('ready', () => setTrack({ surfer, plugin }));
    plugin.on('region-updated', (handle, side) => onDragged(handle, side));
    return () => {
      surfer.destroy();
      handles.current = [];
    };
  }, []);

  useEffect(() => track?.surfer.setOptions({ height }), [track, height]);

  useEffect(() => {
    if (!track) return;
    for (const spare of handles.current.splice(regions.length)) spare.remove();
    regions.forEach((region, index) => {
      const [start, end] = [shareAt(region.start, range), shareAt(region.end, range)];
      const parts = [
        region === selected && 'selected',
        region.excluded && 'excluded',
        lengthOf(region) > maxSeconds && 'too-long',
        start < 0 && 'cut-start',
        end > 1 && 'cut-end',
      ];
      const id = ['segment', ...parts.filter(Boolean)].join(' ');
      const options = { id, start, end, drag: start >= 0 && end <= 1, resizeStart: start >= 0, resizeEnd: end <= 1 };
      const handle = (handles.current[index] ??= track.plugin.addRegion({ ...options, avoidOverlapping: false }));
      handle.setOptions(options);
      const hasRoom = (Math.min(lengthOf(region), spanOf(range)) / spanOf(range)) * width >= LABEL_PX;
      const label = hasRoom ? region.text || `${lengthOf(region).toFixed(1)} s` : undefined;
      if (handle.getContent(true) === undefined ? label : handle.content!.textContent !== label)
        handle.setContent(label);
    });
  }, [track, regions, range, selected, maxSeconds, width, drags]);

  return <div ref={container} className="regions" />;
}
