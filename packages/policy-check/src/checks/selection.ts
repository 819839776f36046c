// Writes that the gate never sees.
import type { Context } from "../context.ts";
import { type Finding, createFinding } from "../findings.ts";
import { MCP_HOST, isSsh, waysToGithub } from "../github.ts";
import { type Glob, matches, overlap, witness } from "../glob.ts";
import type { Endpoint, Middleware } from "../policy.ts";
import { isWritable } from "../traffic.ts";

const selects = ({ include, exclude }: Middleware, host: string): boolean =>
  include.some((glob) => matches(glob, host)) && !exclude.some((glob) => matches(glob, host));

/** A host in all of `hosts` that no entry of the gate selects. */
function unselectedHost(hosts: readonly Glob[], ours: readonly Middleware[]): string | undefined {
  const notIncluded = witness(
    hosts,
    ours.flatMap(({ include }) => include),
  );
  const excluded = ours.flatMap((entry) => {
    const elsewhere = ours.filter((other) => other !== entry && other.exclude.length === 0);
    return entry.exclude.map((glob) =>
      witness(
        [...hosts, glob],
        elsewhere.flatMap(({ include }) => include),
      ),
    );
  });
  return [notIncluded, ...excluded].find(
    (host) => host !== undefined && !ours.some((entry) => selects(entry, host)),
  );
}

function howToSelect(host: string, pattern: string, { ours, gate, policy }: Context): string {
  const excluding = ours.find(({ exclude }) => exclude.some((glob) => matches(glob, host)));
  if (excluding) return `Stop excluding ${host} in middleware "${excluding.key}": exclude wins over include.`;
  if (ours[0]) return `Add "${pattern}" to endpoints.include of middleware "${ours[0].key}".`;
  const aside = policy.middlewares.length > 0 ? " If the gate has another name, check with its config." : "";
  return `Under network_middlewares, add an entry with "middleware: ${gate.name}" that includes "${pattern}".${aside}`;
}

function githubBypass(endpoint: Endpoint, ways: readonly Glob[], context: Context): Finding | undefined {
  const { label, hosts, at } = endpoint;
  if (endpoint.tls === "skip") {
    const consequence = `With "tls: skip" nothing sent to ${label} can be read, so the gate cannot stop a write.`;
    return createFinding("github_tls_skip", at("tls"), consequence, 'Remove "tls: skip".');
  }
  if (isSsh(endpoint) || endpoint.protocol === "tcp") {
    const what = isSsh(endpoint) ? "SSH" : "raw TCP";
    const consequence = `${label} is opened for ${what}, which the gate cannot read, so a push there is either never asked about or always blocked.`;
    const fix = 'Remove the endpoint, and reach GitHub over HTTPS on port 443 with "protocol: rest".';
    return createFinding("github_raw_tcp", at(), consequence, fix);
  }
  const open = ways.flatMap((way) => unselectedHost([hosts, way], context.ours) ?? []);
  if (!open[0]) return undefined;
  const consequence = `The gate does not select ${open.join(", ")}, so writes to GitHub there pass with nobody asked.`;
  return createFinding(
    "github_not_gated",
    at("host"),
    consequence,
    howToSelect(open[0], hosts.source, context),
  );
}

function otherBypass({ label, hosts, tls, protocol, at }: Endpoint, context: Context): Finding | undefined {
  const host = unselectedHost([hosts], context.ours);
  // A WebSocket has a finding of its own, and selecting it would not help.
  if (host === undefined || protocol === "websocket") return undefined;
  const select =
    tls === "skip" ? 'Remove "tls: skip" and select it.' : howToSelect(host, hosts.source, context);
  const consequence = `${label} can be written to and the gate does not select it, so nobody is asked.`;
  const otherwise = overlap(hosts, MCP_HOST)
    ? "Or allow only the model's paths: GitHub's MCP server, under /mcp/ on this host, can merge and push."
    : "Or make it read-only. Leave it as it is if it is your model's API.";
  return createFinding("host_not_gated", at("host"), consequence, `${select} ${otherwise}`);
}

export function* checkSelection(context: Context): Generator<Finding | undefined> {
  for (const endpoint of context.policy.endpoints) {
    if (!isWritable(endpoint, context.peersOf(endpoint))) continue;
    const ways = waysToGithub(endpoint, context.gate);
    yield (
      (ways.length > 0 ? githubBypass(endpoint, ways, context) : undefined) ?? otherBypass(endpoint, context)
    );
  }
}
