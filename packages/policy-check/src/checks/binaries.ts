import type { Context } from "../context.ts";
import { type Finding, createFinding } from "../findings.ts";

const INTERPRETER =
  /^(?:(?:a|ba|da|z|k|c|tc|fi)?sh|busybox|env|pwsh|node(?:js)?|deno|bun|python|pypy|ruby|perl|php|lua|java|Rscript)[\d.]*$/;
const SCRIPT =
  /^(?:pip[\d.]*|pipx|pipenv|poetry|conda|npm|npx|yarn|pnpm|corepack|gem|bundle|composer|mvn|gradle|twine|pytest|pre-commit|huggingface-cli|gcloud|gsutil|az|ansible(?:-\w+)?|oked-wait|.+\.(?:py|[cm]?js|sh|rb|pl))$/;
/** A wildcard over a folder in which interpreters live, or over one above it. */
const ALL_PROGRAMS =
  /^(?:|\/usr|\/usr\/local|.*\/(?:s?bin|\.?(?:venv|pyenv|nvm|uv)|python[\d.]*|node(?:js)?)|.*\*)\/?\*+$/;

const nameOf = (path: string): string => path.slice(path.lastIndexOf("/") + 1).replaceAll("*", "");

/** Whether a binary, or a pattern of them, admits a program that runs other people's code. */
export function runsOtherPrograms(path: string): boolean {
  const isEverything = ALL_PROGRAMS.test(path.replace(/\*+$/, "*"));
  return isEverything || INTERPRETER.test(nameOf(path));
}

export function* checkBinaries({ policy }: Context): Generator<Finding> {
  for (const rule of new Set(policy.endpoints.map((endpoint) => endpoint.rule))) {
    const { binaries = [], at } = rule;
    if (binaries.length === 0) {
      const fix = "List the programs that may use it, such as { path: /usr/bin/gh }.";
      yield createFinding(
        "no_binaries",
        at("binaries"),
        "The rule lists no binary, so it admits no program.",
        fix,
      );
    }
    for (const [index, path] of binaries.entries()) {
      if (runsOtherPrograms(path)) {
        const consequence = `${path} admits an interpreter or a shell, and all that it runs inherits this rule's access.`;
        const fix = "List only the programs that need the access, unless you mean to admit them all.";
        yield createFinding("interpreter_binary", at("binaries", index), consequence, fix);
      } else if (SCRIPT.test(nameOf(path))) {
        const consequence = `${path} is a script, and OpenShell matches the executable that connects, so it never matches.`;
        const fix = "List the real path of its interpreter, which admits all that the interpreter runs.";
        yield createFinding("script_binary", at("binaries", index), consequence, fix);
      }
    }
  }
}
