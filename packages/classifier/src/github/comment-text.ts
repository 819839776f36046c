import { holdsCredential } from "@oked-openshell/request";
import { textsIn } from "../values.ts";
import type { Call } from "./call.ts";

/** Above GitHub's own limit for a comment. Operators' patterns run too slowly on much more. */
const MAX_PATTERN_TEXT = 256 * 1024;

/** A line break, which V8 finds several times as fast as `^`, and the blank or invisible characters after it. */
const NEW_LINE = String.raw`[\n\r\u2028\u2029][\t\v\f\p{Zs}\p{Cf}]*`;
const GAP = String.raw`[:,\t\p{Zs}]+`;
/** These also answer to their name without an `@`. */
const BARE_BOTS = "(?:bors|atlantis)";
const BOTS = String.raw`(?:mergify(?:io)?|dependabot(?:-preview)?|${BARE_BOTS})(?:\[bot\])?`;
const VERBS = String.raw`(?:r[+=-]|(?:d\+|p=)|(?:merge|squash|queue|requeue|unqueue|dequeue|rebase|recreate|update|refresh|backport|copy|cancel|close|reopen|ignore|unignore|try|retry|delegate|apply|plan|unlock|import|state|approve_policies)\b)`;

const AT_LINE_START = [
  // `/deploy prod`, but not `/src/login.ts` or `/README.md`.
  String.raw`\/[a-z][\w-]*(?![\w/-]|\.\w)`,
  String.raw`@${BOTS}(?![\w-])`,
  BARE_BOTS + GAP + VERBS,
  String.raw`\.(?:deploy|noop)(?![\w./-])`,
];
const COMMAND_LINE = new RegExp(`${NEW_LINE}(?:${AT_LINE_START.join("|")})`, "iu");
const ADDRESSED_BOT = new RegExp(`@${BOTS}${GAP}${VERBS}`, "iu");

function commandsBot(text: string): boolean {
  return COMMAND_LINE.test(`\n${text}`) || ADDRESSED_BOT.test(text);
}

/** Raises a comment or review whose text would command a bot or publish a credential. */
export function checkText({ args, risk, context }: Call): void {
  const bodies = textsIn(args, "body");
  if (bodies.some(commandsBot)) risk.raise("review", "The text commands a bot.");
  if (textsIn(args).some(holdsCredential))
    risk.raise("review", "The text holds what looks like a credential.");

  const { botCommands } = context.settings;
  if (botCommands.length === 0) return;
  if (context.spendText(bodies.reduce((sum, body) => sum + body.length, 0)) > MAX_PATTERN_TEXT) {
    risk.raise("review", "The text is too long to check for bot commands.");
    return;
  }
  const texts = bodies.map((body) => body.replaceAll(/\r\n?/g, "\n"));
  if (botCommands.some((pattern) => texts.some((text) => pattern.test(text)))) {
    risk.raise("review", "The text matches a configured bot command.");
  }
}
