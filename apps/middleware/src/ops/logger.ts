import { fstatSync, writeFile, writeSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

/** One write for each batch costs far less than one for each line. */
const BATCH_MS = 10;
/** About 40,000 lines, counted in characters. Only a reader that has stopped falls this far behind. */
const MAX_BUFFERED = 16 * 1024 * 1024;
/** After a failed write, such as to a full disk. */
const RETRY_MS = 1000;
const STDOUT = 1;

export type Fields = Readonly<Record<string, unknown>>;
export type WriteLog = (event: string, fields: Fields) => void;
/** Must not block. Calls `done` once, when the text is written or lost. */
export type Sink = (text: string, done: (error?: Error | null) => void) => void;

export interface Logger {
  readonly log: WriteLog;
  /** Lines lost since the start. */
  readonly dropped: number;
  /** Resolves when all is written, or after `ms`. */
  flush(ms: number): Promise<void>;
  /** Hands over the lines not yet sent to the sink. */
  take(): string;
}

/** Writes one JSON line for each event, in batches, one batch at a time. */
export function createLogger(sink: Sink, maxBuffered = MAX_BUFFERED): Logger {
  let buffer = "";
  let lines = 0;
  let dropped = 0;
  /** Of the dropped lines, those that no written line has told of yet. */
  let untold = 0;
  let isBusy = false;
  let onIdle: (() => void) | undefined;
  let stamp = { at: 0, text: "" };

  function format(event: string, fields: Fields): string {
    const at = Date.now();
    if (at !== stamp.at) stamp = { at, text: new Date(at).toISOString() };
    const json = JSON.stringify(fields);
    return `{"ts":"${stamp.text}","event":"${event}"${json === "{}" ? "" : ","}${json.slice(1)}\n`;
  }

  function drop(count: number): void {
    dropped += count;
    untold += count;
  }

  function take(): string {
    const text = untold > 0 ? buffer + format("log_dropped", { lines: untold }) : buffer;
    buffer = "";
    lines = untold = 0;
    return text;
  }

  function write(): void {
    const batch = { lines, untold };
    sink(take(), (error) => {
      if (error) {
        drop(batch.lines);
        untold += batch.untold;
      }
      isBusy = lines > 0 || untold > 0;
      if (isBusy) setTimeout(write, error ? RETRY_MS : BATCH_MS);
      if (error || !isBusy) onIdle?.();
    });
  }

  return {
    log(event, fields) {
      if (buffer.length >= maxBuffered) return drop(1);
      buffer += format(event, fields);
      lines++;
      if (!isBusy) setTimeout(write, BATCH_MS);
      isBusy = true;
    },
    get dropped() {
      return dropped;
    },
    async flush(ms) {
      if (isBusy) await Promise.race([new Promise<void>((resolve) => (onIdle = resolve)), sleep(ms)]);
    },
    take,
  };
}

/** `process.stdout` queues for a pipe or a socket, but blocks on a file or a terminal: those get a thread. */
function stdoutSink(): Sink {
  const stats = fstatSync(STDOUT);
  if (!stats.isFIFO() && !stats.isSocket()) return (text, done) => writeFile(STDOUT, text, done);
  process.stdout.on("error", () => {});
  return (text, done) => void process.stdout.write(text, done);
}

/** The process's log. A reader that has stopped or gone, of stdout or of stderr, stops nothing. */
export function createStdoutLogger(): Logger {
  const logger = createLogger(stdoutSink());
  process.stderr.on("error", () => {});
  process.on("exit", () => {
    try {
      // After a crash, the last lines are the ones that explain it.
      const rest = logger.take();
      if (rest) writeSync(STDOUT, rest);
    } catch {
      // There is nowhere left to say so.
    }
  });
  return logger;
}
