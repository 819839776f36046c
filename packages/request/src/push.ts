import { sha256, toText } from "./bytes.ts";
import { MAX_PUSH_LINES } from "./limits.ts";
import { type ParsedBody, pastLimit, type Reading, Unreadable } from "./reading.ts";
import type { RefCommand } from "./types.ts";

const LENGTH_BYTES = 4;
const COMMAND = /^([\da-f]{40}|[\da-f]{64}) ([\da-f]{40}|[\da-f]{64}) ([!-~\u0080-\uffff]+)$/i;
const SHALLOW = /^shallow (?:[\da-f]{40}|[\da-f]{64})$/i;

/** Reads the ref commands and options of `git-receive-pack`. The pack itself is not checked. */
export function parsePush(bytes: Buffer, hasEnded: boolean, reading: Reading): ParsedBody {
  const { nextSection, rest } = createPktReader(bytes);
  const [first, ...others] = nextSection().filter((line) => !SHALLOW.test(chomp(line)));
  const [head, capabilities = "", ...extra] = first?.split("\0", 3) ?? [];
  if (extra.length > 0) throw malformed();
  const lines = head === undefined ? [] : [head, ...others];
  const commands = head === "push-cert" ? signedCommands(others, reading) : lines.map(toCommand);
  const options = /(?:^|\s)push-options(?:[\s=]|$)/.test(capabilities) ? nextSection().map(chomp) : [];

  const pack = rest();
  const signature = pack.toString("latin1", 0, 4);
  const isProbe = hasEnded && pack.length === 0;
  if (commands.length === 0 ? !isProbe : !"PACK".startsWith(signature)) throw malformed();
  if (new Set(commands.map(({ ref }) => ref)).size < commands.length) {
    reading.ambiguities.add("The push names one ref twice.");
  }
  return {
    content: { type: "push", commands, options, pack },
    // The new commit ids fix the content, so the pack, which differs on each try, is left out.
    stableDigest: () =>
      commands.length > 0 ? `push:${sha256(JSON.stringify([commands, options]))}` : undefined,
  };
}

function createPktReader(bytes: Buffer): { nextSection: () => string[]; rest: () => Buffer } {
  let at = 0;
  let count = 0;
  /** The lines up to the next flush packet. */
  const nextSection = (): string[] => {
    const lines: string[] = [];
    for (;;) {
      const prefix = bytes.toString("latin1", at, at + LENGTH_BYTES);
      if (!/^[\da-f]{4}$/i.test(prefix)) throw malformed();
      const length = Number.parseInt(prefix, 16);
      if (length === 0) break;
      if (length <= LENGTH_BYTES || at + length > bytes.length) throw malformed();
      if (++count > MAX_PUSH_LINES) throw pastLimit(MAX_PUSH_LINES, "refs and push options");
      lines.push(toText(bytes.subarray(at + LENGTH_BYTES, at + length)));
      at += length;
    }
    at += LENGTH_BYTES;
    return lines;
  };
  return { nextSection, rest: () => bytes.subarray(at) };
}

/** A certificate carries the commands in its text, wherever its packets happen to end. */
function signedCommands(packets: readonly string[], reading: Reading): RefCommand[] {
  reading.ambiguities.add("The push is signed, which GitHub does not offer.");
  const lines = packets.join("").split("\n", MAX_PUSH_LINES + 1);
  if (lines.length > MAX_PUSH_LINES) throw malformed();
  return lines.filter((line) => COMMAND.test(line)).map(toCommand);
}

function toCommand(line: string): RefCommand {
  const [, from, to, ref] = COMMAND.exec(chomp(line)) ?? [];
  if (from === undefined || ref === undefined || from.length !== to?.length) throw malformed();
  return { ref, from: objectId(from), to: objectId(to) };
}

function objectId(hex: string): string | null {
  return /^0+$/.test(hex) ? null : hex.toLowerCase();
}

function chomp(line: string): string {
  return line.endsWith("\n") ? line.slice(0, -1) : line;
}

function malformed(): Unreadable {
  return new Unreadable("The body is not a well-formed git push.");
}
