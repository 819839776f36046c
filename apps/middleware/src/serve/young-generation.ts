import { getHeapSpaceStatistics, setFlagsFromString } from "node:v8";

/** Semi-spaces double from 1 MiB, so one with more room than this has reached 16 MiB. */
const ENOUGH_BYTES = 12 * 1024 * 1024;

/**
 * Under load Node 24 grows V8's young generation to several times what serves us best, which costs memory
 * and lengthens each pause. `--max-semi-space-size` works only on the command line, so we stop the growth.
 */
export function capYoungGeneration(): void {
  let isCapped = false;
  setInterval(() => {
    const young = getHeapSpaceStatistics().find(({ space_name }) => space_name === "new_space");
    const isEnough = young !== undefined && young.space_used_size + young.space_available_size > ENOUGH_BYTES;
    // V8 shrinks it when we are idle, and it must then be free to grow again.
    if (isEnough !== isCapped) setFlagsFromString(`--semi-space-growth-factor=${isEnough ? 1 : 2}`);
    isCapped = isEnough;
  }, 250).unref();
}
