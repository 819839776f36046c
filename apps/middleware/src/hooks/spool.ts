import { randomUUID } from "node:crypto";
import { type FileHandle, open, unlink } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

const READ_BYTES = 256 * 1024;

/** A file that only this process can reach, and that nothing can leave behind. */
export interface Spool {
  append(bytes: Uint8Array): Promise<void>;
  /** What has been appended in full: an append that failed left nothing. */
  read(): AsyncIterable<Uint8Array>;
  close(): void;
}

async function openUnlinked(): Promise<FileHandle> {
  const path = join(tmpdir(), `oked-spool-${randomUUID()}`);
  const file = await open(path, "ax+", 0o600);
  try {
    await unlink(path);
    return file;
  } catch (error) {
    await file.close();
    throw error;
  }
}

/** The file is made by the first append. */
export function createSpool(): Spool {
  let opening: Promise<FileHandle> | undefined;
  let size = 0;

  return {
    async append(bytes) {
      opening ??= openUnlinked();
      await (await opening).appendFile(bytes);
      size += bytes.length;
    },
    async *read() {
      for (let position = 0; opening && position < size;) {
        const buffer = Buffer.allocUnsafe(Math.min(READ_BYTES, size - position));
        const { bytesRead } = await (await opening).read({ buffer, position });
        if (bytesRead === 0) throw new Error("The spool is shorter than what was written to it.");
        position += bytesRead;
        yield buffer.subarray(0, bytesRead);
      }
    },
    // A file that never opened, or fails to close, holds nothing that is still wanted.
    close: () => void opening?.then((file) => file.close()).catch(() => {}),
  };
}
