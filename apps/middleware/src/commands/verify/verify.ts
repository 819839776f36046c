import { readFile, stat } from "node:fs/promises";
import { auditReceipts, MAX_PROOF_BYTES, parseKeyList } from "@oked-openshell/client";
import { causeOf, UsageError } from "../../errors.ts";
import { formatAudit } from "./report.ts";

export async function verify(path: string, keysPath: string | undefined): Promise<void> {
  const keys = keysPath === undefined ? undefined : await load(keysPath, parseKeyList);
  const audit = await auditReceipts(await load(path, (bytes) => bytes), { keys });
  process.stdout.write(formatAudit(audit));
  if (audit.verdict === "failed") process.exitCode = 1;
}

async function load<T>(path: string, parse: (bytes: Uint8Array) => T): Promise<T> {
  try {
    if ((await stat(path)).size > MAX_PROOF_BYTES) throw new Error(`it is over ${MAX_PROOF_BYTES} bytes`);
    return parse(await readFile(path));
  } catch (error) {
    throw new UsageError(`Cannot read ${path}: ${causeOf(error).replace(/\.?$/, ".")}`);
  }
}
