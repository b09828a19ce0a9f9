import { cutByText } from '../draft/long/cut.ts';
import { HEAR_JOB, hearRecording, readScriptFile } from '../draft/long/hear.ts';
import { groupUndrafted } from '../draft/report.ts';
import { DRAFT_JOB, draftClips } from '../draft/run.ts';
import { UserError } from '../errors.ts';
import { NOT_EXCLUDED } from '../project/filter.ts';
import { recordingOf } from '../split/recordings.ts';
import { ownTranscripts, planTextSplits, saveTextSplits, scriptOf } from '../split/split-by-texts.ts';
import type { HandlersOf } from './arguments.ts';
import { expandHome } from './browse.ts';
import type { draftRequests, DraftResponses } from './draft-methods.ts';
import type { Engine } from './engine.ts';
import { modelSource } from './model-source.ts';
import type { ArgumentsOf } from './requests.ts';

export function draftHandlers(engine: Engine): HandlersOf<typeof draftRequests, DraftResponses> {
  let isDrafting = false;
  const sourceOf = ({ model }: { model: string | null }) => model && modelSource(model);
  const planFor = (request: ArgumentsOf<'previewTextSplits'>) =>
    planTextSplits(engine.require(request).dataset, request.filter, { ...request, model: sourceOf(request) });

  return {
    async draftCounts({ filter, ...request }) {
      const workspace = engine.require(request);
      const { catalogue } = workspace.dataset;
      const database = await workspace.lull().then(() => catalogue.aside());
      const count = (flag: string) =>
        catalogue.totals([...filter, NOT_EXCLUDED, { field: 'is', op: '=', values: [flag] }], database);
      return { untranscribed: await count('untranscribed'), drafts: await count('draft') };
    },
    async draft(request) {
      const { dataset } = engine.require(request);
      if (isDrafting) throw new UserError('refused', 'Drafting is already running. Wait for it, or cancel it first.');
      isDrafting = true;
      const report = await dataset
        .run(...DRAFT_JOB, (job) =>
          draftClips(dataset, { ...request, model: sourceOf(request) }, job, { firstSaveSeconds: 15 }),
        )
        .finally(() => (isDrafting = false));
      return { ...report, undrafted: groupUndrafted(report.undrafted, 1000) };
    },
    async splitByText(request) {
      const { dataset } = engine.require(request);
      await dataset.measure();
      const recording = await recordingOf(dataset.catalogue, request.id);
      const words = await (request.text === null ? scriptOf(recording) : readScriptFile(expandHome(request.text)));
      const hearing = await dataset.run(...HEAR_JOB, (job) =>
        hearRecording(engine.runtime, recording, sourceOf(request), job),
      );
      return cutByText(words, hearing, request);
    },
    async previewTextSplits(request) {
      const { cuts, uncut } = await planFor(request);
      const shown = cuts.map(({ recording, split }) => {
        return { ...split, id: recording.id, seconds: recording.seconds, lost: ownTranscripts(recording) };
      });
      return { cuts: shown, uncut };
    },
    applyTextSplits: async (request) => saveTextSplits(engine.require(request).dataset, await planFor(request)),
  };
}
