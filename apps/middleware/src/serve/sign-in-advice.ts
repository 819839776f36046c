import { type Config, resolvePath } from "../config/index.ts";
import { PRODUCT } from "../version.ts";

/** The command that prints a fresh sign-in link, from any folder. */
export function linkCommand({ file }: Config): string {
  const path = file && resolvePath(file);
  const word = path && /[^\w./-]/.test(path) ? `'${path.replaceAll("'", String.raw`'\''`)}'` : path;
  return `${PRODUCT} approver link${word ? ` --config ${word}` : ""}`;
}

/** A team's link is the page's plain address, with no secret after a `#`. */
export function signInAdvice(link: string, config: Config): string {
  const command = linkCommand(config);
  const next = link.includes("#")
    ? `It works once, and expires. For another: ${command}`
    : `Each person needs a one-time link: ${command} NAME`;
  return `Sign in to approve requests:\n${link}\n${next}`;
}
