import { REASONS } from "@oked-openshell/gate";
import { CommandError } from "../../errors.ts";

export const WAIT_COMMAND = "/sandbox/.local/bin/oked-wait";

const BEGIN = "<!-- oked-openshell:begin -->";
const END = "<!-- oked-openshell:end -->";

const INSTRUCTIONS = `${BEGIN}
## Requests that need a person's approval

Reads, comments and pushes to a feature branch pass at once. Riskier requests, such as opening or
merging a PR, pushing to a protected branch, changing \`.github/\`, releasing or deleting, get HTTP 403
until a person approves. One yes allows that exact request once.

Run gh, git and curl commands that write through oked-wait, with a timeout of 11 minutes or in the background:

    ${WAIT_COMMAND} -- gh pr merge 42 --squash

It holds the request until the person decides, and the command then goes on. Do not re-run a command
in a loop, which can repeat its earlier writes. A denied \`git push\` ends with "Everything up-to-date",
although nothing was pushed.

For other clients, such as MCP tools, or if oked-wait cannot connect, act on the 403's \`reason_code\`:

- \`${REASONS.pending}\`: send the same request, unchanged, once a minute.
- \`${REASONS.denied}\`: a person said no. Stop, tell your user, and do not try another way.
- \`${REASONS.timedOut}\`: nobody decided. Ask your user before you try again.
- \`${REASONS.unavailable}\`: the approval service failed. Tell your user.
- \`${REASONS.tooMany}\`: wait until your earlier requests are decided.
- \`${REASONS.uninspectable}\`: this request cannot be approved as it is. Tell your user.
${END}`;

/** The file with our section added or brought up to date. Every other byte stays as it was. */
export function withInstructions(file: Buffer, path: string): Buffer {
  // latin1 maps bytes one to one, so text in any encoding that extends ASCII survives.
  const text = file.toString("latin1");
  if (text.includes("\0"))
    throw new CommandError(`${path} is not UTF-8 text; save it as UTF-8. It was left alone.`);
  const newline = /\r\n|\r|\n/.exec(text)?.[0] ?? "\n";
  const section = INSTRUCTIONS.replaceAll("\n", newline);

  const [before = "", old, after = "", ...more] = text.split(new RegExp(`${BEGIN}|${END}`));
  if (old === undefined) {
    const gap = text === "" ? "" : newline.repeat(text.endsWith(newline) ? 1 : 2);
    return Buffer.from(text + gap + section + newline, "latin1");
  }
  if (more.length > 0 || !text.includes(BEGIN + old + END)) {
    throw new CommandError(
      `${path} must have one ${BEGIN} and then one ${END}, or neither. It was left alone.`,
    );
  }
  return Buffer.from(before + section + after, "latin1");
}
