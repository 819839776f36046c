import { type Config, resolvePath } from "../config/index.ts";
import { PRODUCT } from "../version.ts";

/** A command line that works on this config's approver from any folder. */
export function approverCommand(words: string, { file }: Config): string {
  const path = file && resolvePath(file);
  const word = path && /[^\w./-]/.test(path) ? `'${path.replaceAll("'", String.raw`'\''`)}'` : path;
  return `${PRODUCT} approver ${words}${word ? ` --config ${word}` : ""}`;
}

export const linkCommand = (config: Config): string => approverCommand("link", config);

/** A team's link is the page's plain address, with no secret after a `#`. */
export function signInAdvice(link: string, config: Config): string {
  const next = link.includes("#")
    ? `It works once, and expires. For another: ${linkCommand(config)}`
    : `Each person needs a one-time link: ${approverCommand("link NAME", config)}`;
  return `Sign in to approve requests:\n${link}\n${next}`;
}
