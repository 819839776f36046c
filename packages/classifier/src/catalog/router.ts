import { once } from "../once.ts";
import { type RestEntry, restEntries } from "./catalog.ts";

export interface RouteMatch {
  readonly entry: RestEntry;
  /** Path parameters by name, decoded. */
  readonly params: Readonly<Record<string, string>>;
}

const ONE = Symbol("a parameter");
const MANY = Symbol("a parameter that may hold slashes");

interface Node {
  readonly next: Map<string | symbol, Node>;
  readonly entries: Map<string, RestEntry>;
}

const root = once(() => {
  const trie = createNode();
  for (const entry of restEntries()) {
    let node = trie;
    for (const segment of entry.path.split("/").slice(1)) {
      const key = segment.endsWith("+}") ? MANY : segment.endsWith("}") ? ONE : segment.toLowerCase();
      const next = node.next.get(key) ?? createNode();
      node.next.set(key, next);
      node = next;
    }
    node.entries.set(entry.method, entry);
  }
  return trie;
});

function createNode(): Node {
  return { next: new Map(), entries: new Map() };
}

/** Finds the write at these decoded segments. Literals match in any letter case, and win over parameters. */
export function matchRoute(method: string, segments: readonly string[]): RouteMatch | undefined {
  const words = segments.map((segment) => segment.toLowerCase());
  const spans: [start: number, end: number][] = [];

  function descend(node: Node | undefined, at: number): RestEntry | undefined {
    const word = words[at];
    if (!node || word === undefined) return node?.entries.get(method);
    let entry = descend(node.next.get(word), at + 1) ?? take(node.next.get(ONE), at, at + 1);
    const many = node.next.get(MANY);
    for (let end = at + 1; many && !entry && end <= words.length; end++) entry = take(many, at, end);
    return entry;
  }

  function take(node: Node | undefined, start: number, end: number): RestEntry | undefined {
    const entry = descend(node, end);
    if (entry) spans.unshift([start, end]);
    return entry;
  }

  const entry = descend(root(), 0);
  if (!entry) return undefined;
  const params: Record<string, string> = {};
  const names = entry.path.match(/(?<=\{)[\w-]+/g) ?? [];
  for (const [index, name] of names.entries())
    params[name] = segments.slice(...(spans[index] ?? [])).join("/");
  return { entry, params };
}

/** The route's path as GitHub's documentation spells it. */
export function pathOf({ entry, params }: RouteMatch, encode = (value: string): string => value): string {
  return entry.path.replaceAll(/\{([\w-]+)\+?\}/g, (_, name: string) => encode(params[name] ?? ""));
}
