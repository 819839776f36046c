export const MIB = 1024 * 1024;
export const WHOLE_BODY = 1;
export const DUPLEX = 2;
const GIT_TYPE = { name: "content-type", value: "application/x-git-receive-pack-request" };

/** `request` is such as "GET https://api.github.com/user". */
export function evaluation(request: string, { body = "" as string | Uint8Array, sandboxId = "sb-1" } = {}) {
  const [method, url] = request.split(" ");
  const { hostname: host, pathname: path, search } = new URL(url!);
  return {
    phase: 1,
    context: { sandboxId, sandbox: "demo" },
    target: { scheme: "https", host, port: 443, method, path, query: search.slice(1) },
    headers: [request === PUSH ? GIT_TYPE : { name: "accept", value: "*/*" }],
    body: Buffer.from(body),
  };
}

export function preflight(
  request: string,
  {
    declared = undefined as number | undefined,
    modes = [WHOLE_BODY, DUPLEX],
    limits = {},
    sandboxId = "sb-1",
  } = {},
) {
  const { phase, context, target, headers } = evaluation(request, { sandboxId });
  return event("preflight", {
    phase,
    context,
    request: { target, headers },
    permittedBodyModes: modes,
    declaredBodyBytes: declared === undefined ? undefined : BigInt(declared),
    limits: { maxChunkBytes: 65_536n, maxWholeBodyBytes: BigInt(4 * MIB), ...limits },
  });
}

export function event(kind: string, value: object = {}) {
  return { event: { case: kind, value } };
}

export function chunks(body: string | Uint8Array, size = 65_536) {
  const bytes = Buffer.from(body);
  return Array.from({ length: Math.ceil(bytes.length / size) }, (_, index) =>
    event("inputChunk", { data: bytes.subarray(index * size, (index + 1) * size) }),
  );
}

export const PUSH = "POST https://github.com/acme/web.git/git-receive-pack";

/** The start of a push: one ref command. */
export function refCommands(ref = "refs/heads/main") {
  const line = `${"a".repeat(40)} ${"b".repeat(40)} ${ref}\0 report-status\n`;
  return Buffer.from(`${(line.length + 4).toString(16).padStart(4, "0")}${line}0000`);
}
