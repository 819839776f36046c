import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, posix } from "node:path";
import { CommandError } from "../../errors.ts";
import { runOpenshell } from "../../openshell-cli.ts";

const STAGING = "/sandbox/.oked-upload";

// Each answer is marked, so that a call which fails quietly is never taken for an empty or missing file.
const READ = `if [ -e "$1" ]; then echo oked-file-begin && base64 < "$1" && echo oked-file-end
elif [ ! -L "$1" ]; then echo oked-file-absent
else echo "it is a link to nothing" >&2; exit 1; fi`;
// Copying into the file keeps its mode, and any link that leads to it. A failure leaves the staged copy.
const INSTALL = `mkdir -p "$(dirname "$2")" && cat "$1" > "$2" && rm "$1" && { rmdir "$(dirname "$1")" || true; }`;

export interface SandboxFiles {
  /** Runs a shell script in the sandbox. Values go in as its arguments, never as part of its text. */
  shell(purpose: string, script: string, ...values: string[]): Promise<string>;
  /** Gives the file the content that `change` makes of it. False if it had that already. */
  update(path: string, change: (content: Buffer) => Buffer): Promise<boolean>;
}

export function openSandbox(name: string): SandboxFiles {
  const run = (purpose: string, args: string[]): Promise<string> =>
    runOpenshell(name, args, (cause) => new CommandError(`Cannot ${purpose} in sandbox ${name}: ${cause}`));
  const shell: SandboxFiles["shell"] = (purpose, script, ...values) =>
    run(purpose, [
      "sandbox",
      "exec",
      "-n",
      name,
      "--no-tty",
      "--",
      "sh",
      "-c",
      script.replaceAll("\n", "; "),
      "sh",
      ...values,
    ]);

  async function read(path: string): Promise<Buffer> {
    const answer = await shell(`read ${path}`, READ, path);
    const encoded = /^oked-file-begin\s([\w+/=\s]*)^oked-file-end\s*$/m.exec(answer)?.[1];
    if (encoded !== undefined) return Buffer.from(encoded, "base64");
    if (/^oked-file-absent\s*$/m.test(answer)) return Buffer.alloc(0);
    throw new CommandError(`Cannot read ${path} in sandbox ${name}: openshell's answer is incomplete.`);
  }

  async function write(path: string, content: Buffer): Promise<void> {
    const purpose = `write ${path}`;
    const folder = await mkdtemp(join(tmpdir(), "oked-upload-"));
    const local = join(folder, posix.basename(path));
    const staged = posix.join(STAGING, posix.basename(path));
    try {
      await writeFile(local, content);
      await shell(purpose, 'mkdir -p "$1"', STAGING);
      await run(purpose, ["sandbox", "upload", name, local, `${STAGING}/`, "--no-git-ignore"]);
    } finally {
      await rm(folder, { recursive: true });
    }
    // The file is touched only once its new content has arrived whole.
    if (!(await read(staged)).equals(content)) {
      throw new CommandError(`Cannot ${purpose} in sandbox ${name}: the upload did not arrive whole.`);
    }
    await shell(purpose, INSTALL, staged, path);
  }

  return {
    shell,
    async update(path, change) {
      const old = await read(path);
      const content = change(old);
      if (content.equals(old)) return false;
      await write(path, content);
      return true;
    },
  };
}
