import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { loadConfig, parseConfig, resolvePath } from "../../config/index.ts";
import { causeOf, codeOf, CommandError } from "../../errors.ts";
import { CONFIG, FILES, filesFor } from "./templates.ts";

const NEXT_STEPS = `
Next, in that folder:
  1. Start the gate:  oked-openshell    (or, to keep it running: oked-openshell service install)
  2. Add the block in ${FILES.gateway} to the gateway's own gateway.toml, and restart the gateway.
  3. openshell profile import -f ${FILES.profile}, and attach a provider of that type to the sandbox.
  4. Add what else your agent needs to ${FILES.policy}, then:
     openshell policy set SANDBOX --policy ${FILES.policy} --wait
  5. oked-openshell doctor --config ${FILES.config} --gateway ~/.config/openshell/gateway.toml --sandbox SANDBOX`;

/** False when something, even a broken link, already has that name. */
function create(path: string, text: string): boolean {
  try {
    writeFileSync(resolvePath(path), text, { flag: "wx" });
    return true;
  } catch (error) {
    if (codeOf(error) === "EEXIST") return false;
    throw new CommandError(`Cannot write ${path}: ${causeOf(error)}.`);
  }
}

/** Writes the files that `folder` lacks. If it has a config, the others are made to match it. */
export function init(folder: string): void {
  const configFile = join(folder, FILES.config);
  const config = existsSync(resolvePath(configFile))
    ? loadConfig(configFile)
    : parseConfig(CONFIG, configFile);
  try {
    mkdirSync(resolvePath(folder), { recursive: true });
  } catch (error) {
    const cause = codeOf(error) === "EEXIST" ? "a file has that name" : causeOf(error);
    throw new CommandError(`Cannot make the folder ${folder}: ${cause}.`);
  }
  for (const [name, text] of Object.entries(filesFor(config))) {
    const path = join(folder, name);
    console.log(create(path, text) ? `Wrote ${path}` : `Kept ${path}, which already exists`);
  }
  console.log(NEXT_STEPS);
}
