// Preloaded into every process of a command, it adds a byte to a file for each frame that FFmpeg decodes.
const { appendFileSync } = module.require('node:fs');

const { dlopen } = process;
process.dlopen = (addon, ...rest) => {
  dlopen(addon, ...rest);
  const { CodecContext } = addon.exports;
  if (!CodecContext) return;
  class Counting extends CodecContext {
    receiveFrameSync(frame) {
      const status = super.receiveFrameSync(frame);
      if (status >= 0) appendFileSync(process.env.FRAME_LOG, '.');
      return status;
    }
  }
  addon.exports = { ...addon.exports, CodecContext: Counting };
};
