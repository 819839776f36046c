#!/usr/bin/env node
// @ts-check
// oked-wait runs a command whose gh, git and curl wait for an approval instead of failing.
// It repeats the request, never the command: a private relay keeps the request's bytes, and sends them
// again for as long as the gate says "pending". It is one file, for Node 18 and up, so that it can be uploaded.
import { spawn, spawnSync } from "node:child_process";
import { generateKeyPairSync, randomBytes, sign, timingSafeEqual, X509Certificate } from "node:crypto";
import { once } from "node:events";
import * as fs from "node:fs";
import * as http from "node:http";
import * as net from "node:net";
import { constants, homedir, tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import * as tls from "node:tls";

const MIB = 1024 * 1024;
/** A yes then waits half a second on average. */
const REPEAT_MS = 1000;
/** Each repeat uploads the body again, so a large one is repeated less often. */
const REPEAT_MS_PER_MIB = 500;
const SLOWEST_REPEAT_MS = 15_000;
/** Longer than any window that the gate can be given, so that its own answer normally comes first. */
const MAX_WAIT_SECONDS = 31 * 60;
/** A larger body is kept on disk. */
const MEMORY_BYTES = MIB;
/** OpenShell's 403 is a few hundred bytes, and a path. */
const DENIAL_BYTES = 16 * 1024;
/** A connection that has been idle for longer may be closed under the request. */
const FRESH_MS = 2000;
/** macOS allows 104 bytes in a socket's whole path. */
const MAX_TMPDIR_BYTES = 70;

const USAGE = `Usage: oked-wait [--max-wait SECONDS] -- COMMAND [ARGUMENT...]

Runs COMMAND once. When gh, git or curl makes a request that needs a person's approval,
that request is repeated until the person decides, or for at most SECONDS (${MAX_WAIT_SECONDS}).
`;

const PENDING = "oked_approval_pending_retry_same_request_every_60s_up_to_10m";
const EXPLANATIONS = new Map([
  [
    "oked_denied_by_reviewer_do_not_retry",
    "a person said no to this request, so do not retry it or work around it.",
  ],
  ["oked_approval_timed_out_ask_your_user", "nobody decided in time, so ask your user before you try again."],
  ["oked_unavailable_request_blocked", "the approval service is unavailable, so the request was blocked."],
  [
    "oked_too_many_open_approvals_retry_later",
    "too many approvals are open, so try again once some are decided.",
  ],
  [
    "oked_request_cannot_be_inspected_do_not_retry",
    "the gate cannot inspect this request, so do not retry it.",
  ],
  ["middleware_failed", "the gate is down or could not take this request, so OpenShell blocked it."],
]);

const { env } = process;
const configHome = env.XDG_CONFIG_HOME || join(homedir(), ".config");
const said = new Set();

/** @param {string} sentence */
function sayOnce(sentence) {
  if (!said.has(sentence)) process.stderr.write(`oked-wait: ${sentence}\n`);
  said.add(sentence);
}

/** @param {unknown} error */
function messageOf(error) {
  const { message, code } = /** @type {NodeJS.ErrnoException} */ (error);
  return message || code;
}

/** @param {string | undefined} path */
const readIfPresent = (path) => (path && fs.existsSync(path) ? fs.readFileSync(path, "utf8") : undefined);
/** @param {URL} url */
const hostOf = (url) => url.hostname.replace(/^\[|\]$/g, "");
/** @param {URL} url */
const portOf = (url) => Number(url.port || (url.protocol === "https:" ? 443 : 80));

// ---- The way out: the sandbox's own proxy and certificate authorities ----

/**
 * What the clients are told of their connections, beside the environment. The relay makes those in their place.
 * @typedef {object} Overrides
 * @property {string} [proxy] This and the next three are from curl's command line.
 * @property {string} [login]
 * @property {string} [caFile]
 * @property {boolean} [insecure]
 * @property {string} [savedProxy] From git's or curl's config, for when the environment names none.
 * @property {string[]} [savedCaFiles]
 */

function readCurlrc() {
  const places = [
    env.CURL_HOME && join(env.CURL_HOME, ".curlrc"),
    join(configHome, "curlrc"),
    join(homedir(), ".curlrc"),
  ];
  return readIfPresent(places.find((path) => path && fs.existsSync(path))) ?? "";
}

/** @returns {Overrides} */
function savedOverrides() {
  const query = ["config", "--type=path", "--get-regexp", "^http\\.(proxy|sslcainfo)$"];
  const lines = `${spawnSync("git", query, { encoding: "utf8" }).stdout ?? ""}\n${readCurlrc()}`;
  /** @param {string} names */
  const valuesOf = (names) =>
    [...lines.matchAll(new RegExp(`^[ \\t-]*(?:${names})[ \\t=:]+"?(.*?)"?\\s*$`, "gm"))].map(
      (match) => match[1] ?? "",
    );
  return { savedProxy: valuesOf("http.proxy|proxy").pop(), savedCaFiles: valuesOf("http.sslcainfo|cacert") };
}

/**
 * @param {string[]} args
 * @returns {Overrides}
 */
function curlOverrides(args) {
  /** @type {Overrides} */
  const overrides = {};
  for (let at = 0; at < args.length; at++) {
    const arg = args[at] ?? "";
    // Short options cluster, and the first that takes a value takes the rest.
    const [, switches = "", letter, rest] =
      /^-(?!-)(.*?)(?:([AbcCdDeEFHKmoPQrtTuUwxXyYz])(.*))?$/s.exec(arg) ?? [];
    const takesValue =
      letter || /^--(proxy(-user)?|cacert|data.*|json|form(-string)?|header|output|write-out)$/.test(arg);
    const value = takesValue ? rest || (args[++at] ?? "") : "";
    if (switches.includes("k") || arg === "--insecure") overrides.insecure = true;
    if (letter === "x" || arg === "--proxy") overrides.proxy = value;
    if (letter === "U" || arg === "--proxy-user") overrides.login = value;
    if (arg === "--cacert") overrides.caFile = value;
  }
  return overrides;
}

/**
 * Every authority that gh, git, curl or Node would trust here, in PEM.
 * @param {Overrides} overrides
 */
function trustedAuthorities({ caFile, savedCaFiles = [] }) {
  const system = [
    env.SSL_CERT_FILE,
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/tls/certs/ca-bundle.crt",
  ];
  const base =
    readIfPresent(system.find((path) => path && fs.existsSync(path))) ?? tls.rootCertificates.join("\n");
  const added = [
    caFile,
    env.GIT_SSL_CAINFO,
    env.CURL_CA_BUNDLE,
    env.NODE_EXTRA_CA_CERTS,
    ...savedCaFiles,
  ].map(readIfPresent);
  return [...new Set([base, ...added])].join("\n");
}

/**
 * NO_PROXY, as gh reads it. git and curl have applied it before they reach the relay.
 * @param {URL} origin
 */
function skipsProxy(origin) {
  const host = hostOf(origin);
  const spellings = [host, `${origin.hostname}:${portOf(origin)}`];
  return (env.NO_PROXY || env.no_proxy || "")
    .toLowerCase()
    .split(/[\s,]+/)
    .some((entry) => {
      const suffix = entry.replace(/^(\*?\.)?/, ".");
      return entry === "*" || (entry && spellings.some((name) => name === entry || name.endsWith(suffix)));
    });
}

/**
 * @typedef {{ url: URL, headers: Record<string, string> }} Proxy
 * @param {URL} origin
 * @param {Overrides} overrides
 * @returns {Proxy | undefined}
 */
function proxyFor(origin, overrides) {
  const own =
    origin.protocol === "https:" ? env.https_proxy || env.HTTPS_PROXY : env.http_proxy || env.HTTP_PROXY;
  const setting = overrides.proxy ?? (own || env.all_proxy || env.ALL_PROXY || overrides.savedProxy);
  if (!setting) return undefined;
  const url = new URL(setting.includes("://") ? setting : `http://${setting}`);
  if (!/^https?:$/.test(url.protocol)) throw new Error("only HTTP and HTTPS proxies are supported");
  const login = overrides.login ?? (url.username && decodeURIComponent(`${url.username}:${url.password}`));
  return { url, headers: login ? { "Proxy-Authorization": basic(login) } : {} };
}

/** @param {string} login */
const basic = (login) => `Basic ${Buffer.from(login).toString("base64")}`;

/**
 * @typedef {{ origin: URL, proxy: Proxy | undefined, trust: tls.ConnectionOptions }} Route
 * @param {Route} route
 * @returns {Promise<net.Socket>} A connection that is ready for one request.
 */
async function dial({ origin, proxy, trust }) {
  /** @type {(url: URL, socket: net.Socket) => Promise<net.Socket>} */
  const secure = async (url, socket) => {
    if (url.protocol !== "https:") return socket;
    const host = hostOf(url);
    const secured = tls.connect({ ...trust, socket, host, servername: net.isIP(host) ? "" : host });
    await once(
      secured.on("error", () => {}),
      "secureConnect",
    );
    return secured;
  };

  const first = proxy?.url ?? origin;
  const plain = net
    .connect({ host: hostOf(first), port: portOf(first), noDelay: true })
    .on("error", () => {});
  await once(plain, "connect");
  const socket = await secure(first, plain);
  if (!proxy || origin.protocol === "http:") return socket;

  const path = `${origin.hostname}:${portOf(origin)}`;
  const headers = { Host: path, ...proxy.headers };
  const tunnel = http.request({ method: "CONNECT", path, headers, createConnection: () => socket }).end();
  const [{ statusCode }] = await once(tunnel, "connect");
  if (statusCode === 200) return secure(origin, socket);
  socket.destroy();
  const hint = statusCode === 403 ? "; the sandbox's policy must admit this host, and Node" : "";
  throw Object.assign(new Error(`the proxy answered ${statusCode}${hint}`), { statusCode });
}

// ---- One request: keep it, send it, and send it again while it is pending ----

/**
 * Headers as they were spelt, without those that belong to one connection.
 * @param {http.IncomingMessage} message
 */
function endToEnd({ rawHeaders }) {
  const hopByHop =
    /^(connection|keep-alive|proxy-(authorization|connection)|transfer-encoding|te|trailer|upgrade|expect)$/i;
  return rawHeaders.filter((_, at) => !hopByHop.test(rawHeaders[at - (at % 2)] ?? ""));
}

/**
 * @typedef {{ size: number, read(): Buffer[] | fs.ReadStream }} Body
 * @param {http.IncomingMessage} request
 * @param {string} file Used for a large body. The caller removes it.
 * @returns {Promise<Body>}
 */
async function keepBody(request, file) {
  /** @type {Buffer[]} */
  const chunks = [];
  let size = 0;
  let held = 0;
  const spill = () => fs.promises.appendFile(file, Buffer.concat(chunks.splice(0)), { mode: 0o600 });
  for await (const chunk of request) {
    chunks.push(chunk);
    size += chunk.length;
    held += chunk.length;
    if (held <= MEMORY_BYTES) continue;
    await spill();
    held = 0;
  }
  if (size <= MEMORY_BYTES) return { size, read: () => chunks };
  await spill();
  return { size, read: () => fs.createReadStream(file) };
}

/**
 * @param {net.Socket} socket
 * @param {Route} route
 * @param {http.IncomingMessage} request
 * @param {Body} body
 * @returns {Promise<http.IncomingMessage>}
 */
async function send(socket, { origin, proxy }, request, body) {
  const { method = "GET", url = "/" } = request;
  const isProxied = proxy && origin.protocol === "http:";
  const headers = [...endToEnd(request), ...Object.entries(isProxied ? proxy.headers : {}).flat()];
  if (request.headers["transfer-encoding"]) headers.push("Transfer-Encoding", "chunked");
  else if (!request.headers["content-length"] && !/^(GET|HEAD)$/.test(method))
    headers.push("Content-Length", "0");
  const path = (isProxied ? origin.origin : "") + url.replace(/^http:\/\/[^/]*/, "");
  const upstream = http
    .request({ method, path, headers, createConnection: () => socket })
    .on("error", () => {});
  const answered = once(upstream, "response");
  // A denial can come before the upload ends, and cut it short. The answer is what counts.
  pipeline(body.read(), upstream).catch(() => {});
  return (await answered)[0];
}

/**
 * Tells OpenShell's own refusals from every other answer, reading no more than it must.
 * @param {http.IncomingMessage} answer
 * @returns {Promise<{ read: Buffer, code?: string }>}
 */
async function readRefusal(answer) {
  let read = Buffer.alloc(0);
  if (answer.statusCode !== 403 && answer.statusCode !== 503) return { read };
  for await (const chunk of answer.iterator({ destroyOnReturn: false })) {
    read = Buffer.concat([read, chunk]);
    if (read.length > DENIAL_BYTES) return { read };
  }
  try {
    const { error, middleware, reason_code } = JSON.parse(read.toString());
    if (!middleware && !answer.headers["x-openshell-policy"]) return { read };
    if (error === "middleware_failed") return { read, code: error };
    return {
      read,
      code: error === "middleware_denied" && answer.statusCode === 403 ? reason_code : undefined,
    };
  } catch {
    return { read };
  }
}

/**
 * @typedef {{ route: Route, socket?: net.Socket }} Way `socket` was opened ahead, for the first try.
 * @param {Way} way
 * @param {http.IncomingMessage} request
 * @param {http.ServerResponse} response
 * @param {{ file: string, maxWaitMs: number, signal: AbortSignal }} options
 */
async function relay({ route, socket }, request, response, { file, maxWaitMs, signal }) {
  signal.addEventListener("abort", () => socket?.destroy());
  const body = await keepBody(request, file);
  const pauseMs = Math.min(Math.max(REPEAT_MS, (body.size / MIB) * REPEAT_MS_PER_MIB), SLOWEST_REPEAT_MS);
  const deadline = performance.now() + maxWaitMs;
  for (;;) {
    if (!socket || socket.destroyed) socket = await dial(route);
    // A client that has gone must not have its request made for it.
    if (signal.aborted) return void socket.destroy();
    socket.setTimeout(0);
    const answer = await send(socket, route, request, body);
    const { read, code = "" } = await readRefusal(answer);
    const leftMs = deadline - performance.now();
    if (code === PENDING && leftMs > 0) {
      sayOnce("waiting for approval. The command goes on by itself when a person decides.");
      socket.destroy();
      await sleep(Math.min(pauseMs, leftMs), undefined, { signal });
      continue;
    }

    const explanation =
      code === PENDING ? "stopped waiting, with the approval still open." : EXPLANATIONS.get(code);
    if (explanation) sayOnce(explanation);
    response.sendDate = false;
    // Clients resend a request, even a write, when a connection that they reused breaks. So none is reused.
    response.writeHead(answer.statusCode ?? 502, answer.statusMessage, [
      ...endToEnd(answer),
      "Connection",
      "close",
    ]);
    response.write(read);
    return answer.readableEnded ? void response.end() : pipeline(answer, response);
  }
}

// ---- Certificates. git and curl take the relay for a proxy, so every URL stays as it was ----

/** @type {(tag: number, ...parts: Uint8Array[]) => Buffer} */
function der(tag, ...parts) {
  const size = parts.reduce((sum, part) => sum + part.length, 0);
  const length = size < 0x80 ? [size] : size < 0x100 ? [0x81, size] : [0x82, size >> 8, size & 0xff];
  return Buffer.concat([Buffer.from([tag, ...length]), ...parts]);
}

/** @param {string} digits */
const hex = (digits) => Buffer.from(digits, "hex");

/**
 * A host as a subject's alternative name.
 * @param {string} host
 */
function generalName(host) {
  if (net.isIPv4(host)) return der(0x87, Buffer.from(host.split(".").map(Number)));
  if (!net.isIPv6(host)) return der(0x82, Buffer.from(host));
  const [left = "", right = ""] = host.split("::").map((half) =>
    half
      .split(":")
      .map((group) => group.padStart(4, "0"))
      .join(""),
  );
  return der(0x87, hex(left.padEnd(32 - right.length, "0") + right));
}

/** An authority for this run alone. Its key never leaves memory, and only the command is told to trust it. */
function createAuthority() {
  const DAY_MS = 86_400_000;
  const NAME = `oked-wait ${process.pid}`;
  const ECDSA_WITH_SHA256 = hex("300a06082a8648ce3d040302");
  const IS_AUTHORITY = hex("300f0603551d130101ff040530030101ff");
  const [root, leaf] = /** @type {const} */ ([newKeys(), newKeys()]);

  function newKeys() {
    return generateKeyPairSync("ec", { namedCurve: "P-256" });
  }
  /** @param {string} text */
  const commonName = (text) =>
    der(0x30, der(0x31, der(0x30, hex("0603550403"), der(0x0c, Buffer.from(text)))));
  /** @param {number} days */
  const inDays = (days) =>
    der(
      0x17,
      Buffer.from(new Date(Date.now() + days * DAY_MS).toISOString().replace(/^\d\d|[-:T]|\.\d+/g, "")),
    );

  /** @type {(subject: string, keys: typeof root, extension: Buffer) => string} */
  function certify(subject, { publicKey }, extension) {
    const versionAndSerial = [hex("a003020102"), der(0x02, hex("01"), randomBytes(8))];
    const names = [commonName(NAME), der(0x30, inDays(-1), inDays(365)), commonName(subject)];
    const key = publicKey.export({ type: "spki", format: "der" });
    const body = der(
      0x30,
      ...versionAndSerial,
      ECDSA_WITH_SHA256,
      ...names,
      key,
      der(0xa3, der(0x30, extension)),
    );
    const signature = der(0x03, hex("00"), sign("sha256", body, root.privateKey));
    return new X509Certificate(der(0x30, body, ECDSA_WITH_SHA256, signature)).toString();
  }

  return {
    pem: certify(NAME, root, IS_AUTHORITY),
    /** @param {string} host */
    contextFor(host) {
      const altName = der(0x30, hex("0603551d11"), der(0x04, der(0x30, generalName(host))));
      const key = leaf.privateKey.export({ type: "pkcs8", format: "pem" });
      return tls.createSecureContext({ key, cert: certify("oked-wait relay", leaf, altName) });
    },
  };
}

// ---- The relay: a socket for gh, and a proxy with a secret for git and curl ----

/**
 * @typedef {{ ghSocket: string, address: string, login: string, caFile: string }} Relay
 * @param {string} folder
 * @param {Overrides} overrides
 * @param {number} maxWaitMs
 * @returns {Promise<Relay>}
 */
async function startRelay(folder, overrides, maxWaitMs) {
  const ca = trustedAuthorities(overrides);
  const trust = { secureContext: tls.createSecureContext({ ca }), rejectUnauthorized: !overrides.insecure };
  const authority = createAuthority();
  const login = `oked-wait:${randomBytes(24).toString("hex")}`;
  const expected = Buffer.from(basic(login));
  /** @type {WeakMap<object, Way>} */
  const tunnels = new WeakMap();
  let requests = 0;

  /** @param {URL} origin */
  const routeTo = (origin) => ({ origin, trust, proxy: proxyFor(origin, overrides) });

  /** @param {http.IncomingMessage} request */
  function knowsSecret(request) {
    const given = Buffer.from(request.headers["proxy-authorization"] ?? "");
    return given.length === expected.length && timingSafeEqual(given, expected);
  }

  /** @param {(request: http.IncomingMessage) => Way | undefined} wayFor */
  function createServer(wayFor) {
    /** @type {(request: http.IncomingMessage, response: http.ServerResponse) => Promise<void>} */
    async function serve(request, response) {
      const hangUp = new AbortController();
      const file = join(folder, `body-${++requests}`);
      response.once("close", () => hangUp.abort());
      try {
        const way = wayFor(request);
        if (way) await relay(way, request, response, { file, maxWaitMs, signal: hangUp.signal });
        else response.writeHead(407, { Connection: "close" }).end();
      } catch (error) {
        if (!hangUp.signal.aborted)
          sayOnce(`the request to ${request.headers.host} failed: ${messageOf(error)}.`);
        // An answer made up here would pass for the server's.
        response.destroy();
      }
      await fs.promises.rm(file, { force: true });
    }
    return http.createServer(
      { requestTimeout: 0, maxHeaderSize: MIB },
      (...exchange) => void serve(...exchange),
    );
  }

  const forGh = createServer(({ headers }) => {
    // The socket does not tell the scheme. gh uses plain HTTP for its development host.
    const isPlain = /(^|\.)github\.localhost$|:80$/i.test(headers.host ?? "");
    const origin = new URL(`${isPlain ? "http" : "https"}://${headers.host}`);
    return { route: skipsProxy(origin) ? { origin, trust, proxy: undefined } : routeTo(origin) };
  });
  const proxy = createServer(
    (request) =>
      tunnels.get(request.socket) ??
      (knowsSecret(request) ? { route: routeTo(new URL(request.url ?? "")) } : undefined),
  );

  /** @type {(request: http.IncomingMessage, client: import("node:stream").Duplex) => Promise<void>} */
  async function openTunnel(request, client) {
    /** @param {number} status */
    const refuse = (status) =>
      void client.end(`HTTP/1.1 ${status} ${http.STATUS_CODES[status]}\r\nContent-Length: 0\r\n\r\n`);
    client.on("error", () => {});
    if (!knowsSecret(request)) return refuse(407);
    try {
      const route = routeTo(new URL(`https://${request.url}`));
      // Dialling first lets the client fail just as it would have without the relay.
      const socket = await dial(route);
      socket.setTimeout(FRESH_MS, () => socket.destroy());
      client.write("HTTP/1.1 200 Connection Established\r\n\r\n");
      const secureContext = authority.contextFor(hostOf(route.origin));
      const inside = new tls.TLSSocket(client, { isServer: true, secureContext });
      tunnels.set(inside, { route, socket });
      proxy.emit("connection", inside);
    } catch (error) {
      sayOnce(`cannot reach ${request.url}: ${messageOf(error)}.`);
      refuse(/** @type {{ statusCode?: number }} */ (error).statusCode ?? 502);
    }
  }
  proxy.on("connect", (request, client) => void openTunnel(request, client));

  const ghSocket = join(folder, "gh.sock");
  const caFile = join(folder, "ca.pem");
  // Hosts in NO_PROXY are still dialled directly, so the usual authorities stay trusted.
  fs.writeFileSync(caFile, `${authority.pem}\n${ca}`);
  await Promise.all([
    once(forGh.listen(ghSocket), "listening"),
    once(proxy.listen(0, "127.0.0.1"), "listening"),
  ]);
  return {
    ghSocket,
    caFile,
    login,
    address: `127.0.0.1:${/** @type {net.AddressInfo} */ (proxy.address()).port}`,
  };
}

// ---- Pointing the clients at the relay, through their environment alone ----

/** @type {(relay: Relay, folder: string) => NodeJS.ProcessEnv} */
function pointGh({ ghSocket }, folder) {
  const own = resolve(env.GH_CONFIG_DIR || join(configHome, "gh"));
  const copy = join(folder, "gh");
  fs.mkdirSync(copy);
  // Logins are linked, not copied, so that a token which gh renews is kept.
  for (const name of fs.existsSync(own) ? fs.readdirSync(own) : []) {
    if (name !== "config.yml") fs.symlinkSync(join(own, name), join(copy, name));
  }
  const settings = (readIfPresent(join(own, "config.yml")) ?? "")
    .replace(/^\uFEFF/, "")
    .replace(/^(http_unix_socket\s*:.*|\{\}\s*)$/gm, "");
  fs.writeFileSync(join(copy, "config.yml"), `${settings}\nhttp_unix_socket: ${JSON.stringify(ghSocket)}\n`);
  return { GH_CONFIG_DIR: copy };
}

/** @type {(relay: Relay) => NodeJS.ProcessEnv} */
function pointGit({ address, login, caFile }) {
  const settings = [
    ["http.proxy", `http://${login}@${address}`],
    ["http.proxyAuthMethod", "basic"],
    // Otherwise git would hand the relay's secret to the user's credential store.
    [`credential.http://${address}.helper`, ""],
  ];
  const first = Number(env.GIT_CONFIG_COUNT) || 0;
  const variables = settings.flatMap(([key, value], at) => [
    [`GIT_CONFIG_KEY_${first + at}`, key],
    [`GIT_CONFIG_VALUE_${first + at}`, value],
  ]);
  return {
    ...Object.fromEntries(variables),
    GIT_CONFIG_COUNT: `${first + settings.length}`,
    GIT_SSL_CAINFO: caFile,
  };
}

/** @type {(relay: Relay, folder: string) => NodeJS.ProcessEnv} */
function pointCurl({ address, login, caFile }, folder) {
  const settings = `proxy = "http://${login}@${address}"\ncacert = ${JSON.stringify(caFile)}\n`;
  fs.writeFileSync(join(folder, "curl-relay"), settings);
  fs.writeFileSync(join(folder, ".curlrc"), `${readCurlrc()}\n${settings}`);
  return { CURL_HOME: folder };
}

// ---- The command ----

/** @type {(message: string, status: number) => never} */
function fail(message, status) {
  fs.writeSync(2, `oked-wait: ${message}\n`);
  process.exit(status);
}

/** @param {string[]} args */
function parseArguments(args) {
  let maxWaitSeconds = MAX_WAIT_SECONDS;
  while (args[0]?.startsWith("-")) {
    const [option, attached] = (args.shift() ?? "").split("=");
    if (option === "--") break;
    if (option === "--help" || option === "-h") {
      fs.writeSync(1, USAGE);
      process.exit(0);
    }
    if (option !== "--max-wait") fail(`${option} is not an option.\n${USAGE}`, 2);
    maxWaitSeconds = Number(attached ?? args.shift());
    if (!(maxWaitSeconds > 0)) fail("--max-wait takes a number of seconds above zero.", 2);
  }
  const [program, ...rest] = args;
  if (!program) fail(`there is no command to run.\n${USAGE}`, 2);
  return { program, args: rest, maxWaitMs: maxWaitSeconds * 1000 };
}

async function main() {
  const { program, args, maxWaitMs } = parseArguments(process.argv.slice(2));
  const isCurl = basename(program) === "curl";
  /** @type {import("node:child_process").ChildProcess | undefined} */
  let child;
  process.stderr.on("error", () => {});
  for (const signal of /** @type {const} */ ([
    "SIGINT",
    "SIGTERM",
    "SIGHUP",
    "SIGQUIT",
    "SIGUSR1",
    "SIGUSR2",
  ])) {
    process.on(signal, () => (child ? child.kill(signal) : process.exit(128 + constants.signals[signal])));
  }

  // mkdtemp gives the folder mode 700, which is what keeps the socket and the secret private.
  const parent = resolve(tmpdir());
  const folder = fs.mkdtempSync(
    join(Buffer.byteLength(parent) > MAX_TMPDIR_BYTES ? "/tmp" : parent, "oked-wait-"),
  );
  const cleanUp = () => fs.rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  process.on("exit", cleanUp);
  const relay = await startRelay(
    folder,
    { ...savedOverrides(), ...(isCurl && curlOverrides(args)) },
    maxWaitMs,
  );
  const pointed = { ...env, ...pointGh(relay, folder), ...pointGit(relay), ...pointCurl(relay, folder) };
  // The last word on curl's command line beats its own -q, --proxy and --cacert.
  if (isCurl)
    args.splice(
      args.includes("--") ? args.indexOf("--") : args.length,
      0,
      "--config",
      join(folder, "curl-relay"),
    );

  child = spawn(program, args, { stdio: "inherit", env: pointed });
  child.on("error", (/** @type {NodeJS.ErrnoException} */ error) => {
    if (error.code === "ENOENT") fail(`${program}: command not found`, 127);
    fail(`${program} cannot be run: ${error.code}`, 126);
  });
  child.on("exit", (status, signal) => {
    if (!signal) process.exit(status);
    // Ending by the same signal tells a shell what really happened.
    cleanUp();
    process.removeAllListeners(signal).kill(process.pid, signal);
    process.exit(128 + constants.signals[signal]);
  });
}

main().catch((error) => fail(`cannot start the relay: ${messageOf(error)}.`, 125));
