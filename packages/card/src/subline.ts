import type { Effect } from "@oked-openshell/classifier";
import type { Header, JsonObject } from "@oked-openshell/request";
import { keysOf, type Leaf, leavesOf, nameOf, textOf } from "./leaves.ts";
import { LIMITS } from "./limits.ts";
import { createRepeatTest } from "./repeats.ts";
import { line, listing } from "./text.ts";

/** Marks a line whose name the agent chose, so that it cannot pass for a fact of ours. */
const AGENT_NAMED = "· ";
/** One large object must not crowd out the key fields after it. */
const LEAVES_PER_KEY_FIELD = 2;

interface SublineInput {
  /** The riskiest first. */
  readonly effects: readonly [Effect, ...Effect[]];
  readonly title: string;
  readonly params: JsonObject;
  readonly headers: readonly Header[];
}

/** Our own facts, then the key fields, then whatever else the agent sent. */
export function sublineOf({ effects, title, params, headers }: SublineInput): string {
  const [effect] = effects;
  const facts = effects.length > 1 ? effectLines(effects) : factLines(effect);
  const headerLines = listing(headers, headerLine, { ...LIMITS.headers, noun: "header" });
  const used = [...facts, ...headerLines].join("\n").length + 1;

  const isRepeat = createRepeatTest(effect, title);
  const leaves = rankedLeaves(effect, params).filter(({ leaf }) => !isRepeat(leaf));
  const fieldLines = listing(
    leaves,
    ({ leaf, isKey }) => `${isKey ? "" : AGENT_NAMED}${nameOf(leaf)}: ${line(textOf(leaf), LIMITS.value)}`,
    { max: LIMITS.subline - used, lines: LIMITS.fieldLines, noun: "field" },
  );
  const label = effects.length > 1 && fieldLines.length > 0 ? ["Fields of the first:"] : [];
  return [...facts, ...label, ...fieldLines, ...headerLines].join("\n");
}

export function effectLine({ summary, tier, pin }: Effect, position: number): string {
  const head = pin ? `, head ${line(pin.commit ?? "unknown", LIMITS.value)}` : "";
  return `${position}. ${line(summary, LIMITS.summaryInList)} (${tier.replace("_", " ")}${head})`;
}

function effectLines(effects: readonly Effect[]): string[] {
  const toLine = ([index, effect]: [number, Effect]): string => effectLine(effect, index + 1);
  return listing([...effects.entries()], toLine, { ...LIMITS.effects, noun: "action" });
}

/** These repeat the title on purpose: a title can quote the agent, and these lines cannot. */
function factLines({ scope, resource, pin }: Effect): string[] {
  const { repo, branch, base, file } = scope;
  const facts = {
    repo: repo && resource?.includes(repo) ? undefined : repo,
    branch: branch === base || (branch && resource?.endsWith(`@${branch}`)) ? undefined : branch,
    base,
    head: pin?.commit,
  };
  const lines = Object.entries(facts).flatMap(([name, value]) =>
    value === undefined ? [] : `${name}: ${line(value ?? "unknown", LIMITS.value)}`,
  );
  const files = (file ?? []).toSorted((a, b) => Number(isDotGithub(b)) - Number(isDotGithub(a)));
  return [
    ...lines,
    ...listing(files, (path) => `file: ${line(path, LIMITS.value)}`, { ...LIMITS.files, noun: "file" }),
  ];
}

function isDotGithub(path: string): boolean {
  return /^\/?\.github(?:\/|$)/i.test(path);
}

function headerLine({ name, value }: Header): string {
  const leaf = { key: name, parent: undefined, value };
  return `header ${nameOf(leaf)}: ${line(textOf(leaf), LIMITS.value)}`;
}

function rankedLeaves({ fields, keyFields }: Effect, params: JsonObject): { leaf: Leaf; isKey: boolean }[] {
  const query = Object.fromEntries(Object.entries(params).map(([name, value]) => [`?${name}`, value]));
  const leaves = [
    ...leavesOf(query),
    ...leavesOf(fields).filter((leaf) => !Object.hasOwn(query, leaf.key) || leaf.parent),
  ];
  const names = keyFields.map((name) => name.split("."));
  const roots = new Set(names.map(([root]) => root));
  const groups = Map.groupBy(leaves, (leaf) => {
    if (!roots.has(rootKey(leaf))) return -1;
    const keys = keysOf(leaf);
    return names.findIndex((name) => name.every((key, depth) => key === keys[depth]));
  });

  const byKeyField = names.map((_name, index) => groups.get(index) ?? []);
  const key = [
    ...byKeyField.flatMap((group) => group.slice(0, LEAVES_PER_KEY_FIELD)),
    ...byKeyField.flatMap((group) => group.slice(LEAVES_PER_KEY_FIELD)),
  ];
  // A switch or an amount says more in a line than prose does.
  const { short = [], prose = [] } = Object.groupBy(groups.get(-1) ?? [], ({ value }) =>
    typeof value === "string" && value.length > LIMITS.value ? "prose" : "short",
  );
  const other = [...short, ...prose];
  return [...key.map((leaf) => ({ leaf, isKey: true })), ...other.map((leaf) => ({ leaf, isKey: false }))];
}

function rootKey({ key, parent }: Leaf): string {
  return parent ? rootKey(parent) : key;
}
