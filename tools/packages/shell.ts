import { execFile } from "node:child_process";
import { mkdtempSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";

export const checkout = join(import.meta.dirname, "../..");

/** A user's environment: without the checkout's programs, or what npm and vitest hand down. */
const usersEnv = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(npm_|VITEST|NODE_ENV$)/.test(name)),
  ),
  PATH: (process.env["PATH"] ?? "")
    .split(delimiter)
    .filter((folder) => !folder.endsWith("node_modules/.bin"))
    .join(delimiter),
  npm_config_prefer_offline: "true",
  npm_config_audit: "false",
};

/** Gives the program's stdout, or rejects with all that it printed. */
export function run(cwd: string, [program, ...args]: [string, ...string[]], env = {}): Promise<string> {
  return new Promise((resolve, reject) => {
    execFile(program, args, { cwd, env: { ...usersEnv, ...env }, maxBuffer: Infinity }, (error, stdout) => {
      if (error) reject(new Error(`${error.message}\n${stdout}`));
      else resolve(stdout);
    });
  });
}

/** Makes an empty project under `parent`, installs these in it, and gives its folder. */
export async function installInNewProject(parent: string, ...packages: string[]): Promise<string> {
  const project = mkdtempSync(join(parent, "project-"));
  writeFileSync(join(project, "package.json"), '{ "private": true, "type": "module" }');
  await run(project, ["npm", "install", ...packages]);
  return project;
}
