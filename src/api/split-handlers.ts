import { UserError } from '../errors.ts';
import { TILE_COLUMNS } from '../inspect/tiles.ts';
import { downloadModel, offerModel } from '../models/download.ts';
import { modelKinds } from '../models/kinds.ts';
import { findModel, type ModelKind } from '../models/model.ts';
import { cutClip } from '../split/cut-clips.ts';
import { listRecordings, recordingOf, targetsOf, type Recording } from '../split/recordings.ts';
import { groupKept, planSplit, saveSplit, totalsOf } from '../split/split-recordings.ts';
import { channelsCancel } from '../vad/antiphase.ts';
import { LiveScans } from '../vad/live-scans.ts';
import { scanPlans, windowPlan } from '../vad/scanner.ts';
import type { TranscriptRule } from '../vad/settings.ts';
import type { HandlersOf } from './arguments.ts';
import type { Engine } from './engine.ts';
import { modelSource } from './model-source.ts';
import { rememberLatest } from './latest.ts';
import type { ArgumentsOf } from './requests.ts';
import type { splitRequests, SplitResponses } from './split-methods.ts';

const withHome = <T extends { model: string | null }>(request: T) => ({
  ...request,
  model: request.model && modelSource(request.model),
});

function modelOf({ kind, source }: ArgumentsOf<'modelStatus'>) {
  return [modelKinds[kind] as ModelKind, source === null ? modelKinds[kind].hubName : modelSource(source)] as const;
}

function fileOf({ path, channel, sampleRateHz, sampleCount }: Recording, firstSample: number) {
  if (firstSample >= sampleCount) throw new UserError('bad-request', 'That lies past the end of the recording.');
  return { path, channel, sampleRateHz, sampleCount };
}

export function splitHandlers(engine: Engine): HandlersOf<typeof splitRequests, SplitResponses> {
  const { runtime } = engine;
  const scans = new LiveScans();
  const recordings = rememberLatest<Recording>(2);

  async function measured(request: { dataset: string }) {
    const { dataset } = engine.require(request);
    await dataset.measure();
    return dataset;
  }

  async function recordingFor(request: ArgumentsOf<'recording'>) {
    const { catalogue } = await measured(request);
    const key = [request.dataset, engine.require(request).revision, request.id];
    return recordings(key, () => recordingOf(catalogue, request.id));
  }

  return {
    recordings: async (request) => listRecordings((await measured(request)).catalogue, request.filter, request.limit),
    async recording(request) {
      const recording = await recordingFor(request);
      const under = (rule: TranscriptRule) => {
        const targets = targetsOf(recording, rule);
        return {
          ids: targets.flatMap(({ clips }) => clips.map(({ id }) => id)),
          scopes: targets.flatMap(({ scopes }) => scopes),
        };
      };
      return {
        id: recording.id,
        ...fileOf(recording, 0),
        seconds: recording.seconds,
        clips: recording.clips.map(({ id, start, end, text, excluded, n }) => ({
          id,
          start,
          end,
          text,
          excluded,
          isPiece: n < 0,
        })),
        targets: { keep: under('keep'), drop: under('drop') },
      };
    },
    async recordingScan(request) {
      const [audio, plan] = [await recordingFor(request), windowPlan(withHome(request))];
      return { data: await scans.read(engine.require(request).dataset, audio, plan, request.fromBlock) };
    },
    async channelsCancel(request) {
      const plans = scanPlans(withHome(request), request.settings);
      return { cancel: await channelsCancel(runtime, await recordingFor(request), plans, request.settings) };
    },
    async recordingTile({ level, index, ...request }) {
      const file = fileOf(await recordingFor(request), index * TILE_COLUMNS * 2 ** level);
      return runtime.inForeground('recordingTile', { file, level, index });
    },
    recordingAudio: async ({ start, count, ...request }) =>
      runtime.inForeground('recordingAudio', { file: fileOf(await recordingFor(request), start), start, count }),
    cutClip: (request) => cutClip(engine.require(request).dataset, request.cut),
    async previewSplit(request) {
      const plan = await planSplit(engine.require(request).dataset, request.filter, withHome(request));
      const kept = groupKept(plan).map(({ clips, ...group }) => ({
        ...group,
        ids: clips.slice(0, 1000).map(({ id }) => id),
      }));
      return { ...totalsOf(plan), kept };
    },
    async applySplit(request) {
      const { dataset } = engine.require(request);
      return saveSplit(dataset, await planSplit(dataset, request.filter, withHome(request)));
    },

    modelStatus(request) {
      const [kind, source] = modelOf(request);
      return { title: kind.title, source, isReady: findModel(kind, source) !== null };
    },
    offerModel: (request) => offerModel(...modelOf(request)),
    async downloadModel(request) {
      const [kind, source] = modelOf(request);
      await downloadModel(runtime.jobs, kind, await offerModel(kind, source));
      return null;
    },
  };
}
