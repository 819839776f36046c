import type { ClientDuplexStream } from "@grpc/grpc-js";
import { failureOf } from "./channel.ts";
import { checked } from "./limits.ts";
import { denial, type Refusal, violation } from "./refusal.ts";
import type { Diagnostics, Mutation } from "./types.ts";

interface Edits {
  readonly headerMutations: readonly Mutation[];
  readonly diagnostics: Diagnostics | null;
}

export interface HookResult {
  readonly preflightResult?: Edits & {
    readonly continueWithoutBody?: object;
    readonly inspect?: { wholeBody?: { maxBodyBytes: number }; duplex?: object };
  };
  readonly wholeBodyResult?: Edits & { readonly unchanged?: object; readonly replacement?: Uint8Array };
  readonly outputStart?: Pick<Edits, "headerMutations"> & { readonly outputBodyBytes?: number };
  readonly outputChunk?: { readonly data: Uint8Array };
  readonly finish?: Pick<Edits, "diagnostics">;
  readonly deny?: Pick<Edits, "diagnostics">;
}

/** One request's stream. Whatever breaks it surfaces from `next`. */
export interface HookCall {
  readonly isOver: boolean;
  /** Resolves when the transport has taken the event, so a slow middleware slows the sender. */
  send(event: object): Promise<void>;
  /** Rejects on a denial too. */
  next(): Promise<HookResult>;
  /** Breaks the stream unless `work` is done in time. */
  within<T>(ms: number, refusal: () => Refusal, work: Promise<T>): Promise<T>;
  abort(error: unknown): void;
  end(reason: "NORMAL" | "MIDDLEWARE_DENIAL"): void;
}

export function createHookCall(stream: ClientDuplexStream<object, HookResult>): HookCall {
  const results: AsyncIterator<HookResult> = stream.on("error", () => {})[Symbol.asyncIterator]();
  let isOver = false;
  let broken: unknown;

  const call: HookCall = {
    get isOver() {
      return isOver;
    },
    send: (event) => new Promise((resolve) => (isOver ? resolve() : stream.write(event, () => resolve()))),
    async next() {
      const step = await results.next().catch((error: unknown) => {
        throw broken ?? failureOf(error);
      });
      if (broken) throw broken;
      if (step.done) throw violation("the stream ended early");
      if (!step.value.deny) return step.value;
      call.end("MIDDLEWARE_DENIAL");
      throw denial(checked(step.value.deny.diagnostics));
    },
    within(ms, refusal, work) {
      const timer = setTimeout(() => call.abort(refusal()), ms).unref();
      return work.finally(() => clearTimeout(timer));
    },
    abort(error) {
      if (isOver) return;
      isOver = true;
      broken = error;
      stream.cancel();
    },
    end(reason) {
      if (isOver) return;
      isOver = true;
      stream.end({ sessionEnd: { reason: `MIDDLEWARE_SESSION_END_REASON_${reason}` } });
      const release = (): void => stream.cancel();
      results.next().then(release, release);
    },
  };
  return call;
}
