import { posix } from "node:path";
import { readOkedWait } from "../../assets.ts";
import { WAIT_COMMAND, withInstructions } from "./instructions.ts";
import { openSandbox } from "./sandbox-files.ts";

/** Node needs the extension, so the command is a link to this. */
const WAIT_FILE = `${WAIT_COMMAND}.mjs`;

const LINK_AND_TRY = `{ [ -x "$1" ] || chmod +x "$1"; } && { [ "$(readlink "$2")" = "$3" ] || ln -sf "$3" "$2"; } || exit
if "$2" --help > /dev/null 2>&1; then node -p '"node-path=" + process.execPath'; fi`;

export async function setUpAgent(name: string, instructionFile: string): Promise<void> {
  const sandbox = openSandbox(name);
  async function update(path: string, change: (content: Buffer) => Buffer): Promise<void> {
    console.log((await sandbox.update(path, change)) ? `Wrote ${path}` : `${path} is up to date`);
  }

  // The tool goes first, so that no instruction names one that is missing.
  await update(WAIT_FILE, readOkedWait);
  const tried = await sandbox.shell(
    "link oked-wait",
    LINK_AND_TRY,
    WAIT_FILE,
    WAIT_COMMAND,
    posix.basename(WAIT_FILE),
  );
  await update(instructionFile, (content) => withInstructions(content, instructionFile));

  const node = /^node-path=(\S[ -~]*)/m.exec(tried)?.[1];
  console.error(
    node
      ? `oked-wait reaches GitHub only if the policy's binaries list ${node}, which admits every Node program.`
      : `oked-wait does not run in sandbox ${name}: it needs Node 18 or newer on PATH there.`,
  );
}
