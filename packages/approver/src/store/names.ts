import { visibleLine } from "../card.ts";
import { ApproverError } from "../errors.ts";
import { LIMITS } from "../limits.ts";

/** Names go on receipts and into logs, so each is one short, visible line. */
export function checkedName(what: string, text: string): string {
  const name = text.trim();
  if (name && name.length <= LIMITS.nameChars && name.isWellFormed() && visibleLine(name) === name)
    return name;
  throw new ApproverError(`${what} must be 1 to ${LIMITS.nameChars} visible characters on one line.`);
}
