import { type ChildProcess, execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { findTool } from "../tools/index.ts";

const PASSWORD = "pass#word";

export interface Postgres {
  readonly url: string;
  /** Makes an empty database, and gives its URL. */
  createDatabase(): Promise<string>;
  sql(url: string, statement: string): Promise<string>;
  /** `crash` skips the checkpoint, so the next start must recover. */
  stop(how?: "clean" | "crash"): Promise<void>;
  start(): Promise<void>;
  close(): Promise<void>;
}

/** The folder of PostgreSQL's server programs, if `initdb` is on PATH. */
export function findPostgres(): string | undefined {
  const initdb = findTool("initdb");
  return initdb && dirname(realpathSync(initdb));
}

/** Starts a real, throwaway server on a free loopback port. With `tls`, it demands TLS and a password. */
export async function startPostgres(
  programs: string,
  tls?: { key: string; cert: string },
): Promise<Postgres> {
  const folder = mkdtempSync(join(tmpdir(), "oked-postgres-"));
  const user = unprivilegedUser();
  if (user) chownSync(folder, user.uid, user.gid);
  const options = { ...user, cwd: folder, env: { ...process.env, HOME: folder } };
  const run = async (program: string, ...args: string[]): Promise<string> =>
    (await promisify(execFile)(join(programs, program), args, options)).stdout;

  function save(name: string, text: string): void {
    writeFileSync(join(folder, name), text, { mode: 0o600 });
    if (user) chownSync(join(folder, name), user.uid, user.gid);
  }

  save("password", PASSWORD);
  await run(
    "initdb",
    "--pgdata=data",
    "--username=oked",
    "--auth=trust",
    "--pwfile=password",
    "--no-sync",
    "--encoding=UTF8",
    "--locale=C",
  );
  if (tls) {
    save("data/server.key", tls.key);
    save("data/server.crt", tls.cert);
    save("data/postgresql.auto.conf", "ssl = on\n");
    save("data/pg_hba.conf", "hostssl all all 127.0.0.1/32 scram-sha-256\n");
  }
  const port = await freePort();
  const login = tls ? `oked:${encodeURIComponent(PASSWORD)}` : "oked";
  const urlOf = (database: string): string => `postgres://${login}@127.0.0.1:${port}/${database}`;
  const sql = async (url: string, statement: string): Promise<string> =>
    (await run("psql", "-XAt", "-c", statement, url)).trim();
  let server: ChildProcess | undefined;
  let databases = 0;

  async function start(): Promise<void> {
    const args = ["-D", "data", "-h", "127.0.0.1", "-p", String(port), "-k", ""];
    const child = spawn(join(programs, "postgres"), args, {
      ...options,
      stdio: ["ignore", "ignore", "pipe"],
    });
    server = child;
    await new Promise<void>((resolve, reject) => {
      let log = "";
      child.stderr.on("data", (chunk: Buffer) => {
        log = log.slice(-2000) + chunk.toString();
        if (log.includes("ready to accept connections")) resolve();
      });
      child.on("exit", () => reject(new Error(`PostgreSQL did not start: ${log}`)));
    });
  }

  async function stop(how: "clean" | "crash" = "clean"): Promise<void> {
    const child = server;
    server = undefined;
    if (child?.kill(how === "clean" ? "SIGINT" : "SIGQUIT")) await once(child, "exit");
  }

  await start();
  return {
    url: urlOf("postgres"),
    async createDatabase() {
      const name = `test_${++databases}`;
      await sql(urlOf("postgres"), `CREATE DATABASE ${name}`);
      return urlOf(name);
    },
    sql,
    stop,
    start,
    async close() {
      await stop("crash");
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

/** PostgreSQL refuses to run as root. */
function unprivilegedUser(): { uid: number; gid: number } | undefined {
  if (process.getuid?.() !== 0) return undefined;
  const id = (flag: string): number => Number(execFileSync("id", [flag, "nobody"], { encoding: "utf8" }));
  return { uid: id("-u"), gid: id("-g") };
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await promisify(server.close.bind(server))();
  return port;
}
