import { posix } from "node:path";
import type { Json } from "@oked-openshell/request";
import type { Call } from "./call.ts";

/** The path as git would store it. */
export function normalFilePath(path: string): string {
  return /^\/|\/\/|\\|(?:^|\/)\.\.?(?:\/|$)/.test(path)
    ? posix.normalize(`/${path.replaceAll("\\", "/")}`).slice(1)
    : path;
}

/** Some file systems ignore letter case, invisible characters and trailing dots, so we do too. */
function isUnderDotGithub(path: string): boolean {
  return /^\s*\.github[.\s]*(?:\/|$)/i.test(path.replaceAll(/[\p{Cf}\p{Cc}]/gu, ""));
}

/** Raises a write that touches `.github`, and returns its paths for rules: null if they are not known. */
export function checkFiles({ risk, context }: Call, sent: readonly (Json | undefined)[]): string[] | null {
  if (context.isUnread || !sent.every((path) => typeof path === "string")) {
    risk.raise("review", "It is not clear which files would change.");
    return null;
  }
  const paths = sent.map(normalFilePath);
  // The root holds `.github` too.
  if (paths.includes("") || paths.some(isUnderDotGithub) || sent.some(isUnderDotGithub)) {
    risk.raise("review", "It changes .github, where a workflow can run with the repository's secrets.");
  }
  return paths;
}
