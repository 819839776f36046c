import type { Effect } from "@oked-openshell/classifier";
import type { Header, JsonObject } from "@oked-openshell/request";
import { keysOf, type Leaf, leavesOf, nameOf, textOf } from "./leaves.ts";
import { LIMITS } from "./limits.ts";
import { createRepeatTest } from "./repeats.ts";
import { line, listing, MARK_ROOM } from "./text.ts";

/** Marks a line whose name the agent chose, so that it cannot pass for a fact of ours. */
const AGENT_NAMED = "· ";
/** One large object must not crowd out the key fields after it. */
const LEAVES_PER_KEY_FIELD = 2;
const INDENT = "   ";

interface Field {
  readonly leaf: Leaf;
  /** We chose its name. */
  readonly isKey: boolean;
}

interface SublineInput {
  /** The riskiest first. */
  readonly effects: readonly [Effect, ...Effect[]];
  readonly title: string;
  readonly params: JsonObject;
  readonly headers: readonly Header[];
}

/** Our own facts, then the key fields, then whatever else the agent sent. */
export function sublineOf({ effects, title, params, headers }: SublineInput): string {
  const headerLines = listing(headers, headerLine, { ...LIMITS.headers, noun: "header" });
  const room = LIMITS.subline - headerLines.join("\n").length - 1;
  if (effects.length > 1) return [...effectBlocks(effects, params, room), ...headerLines].join("\n");

  const [effect] = effects;
  const facts = factLines(effect);
  const limits = { max: room - facts.join("\n").length - 1, lines: LIMITS.fieldLines };
  return [...facts, ...fieldLines(shownFields(effect, title, params), limits), ...headerLines].join("\n");
}

/** One yes runs them all, so each has its own fields under it, and an equal share of the room. */
function effectBlocks(effects: readonly Effect[], params: JsonObject, room: number): string[] {
  const count = Math.min(effects.length, LIMITS.effects);
  const lines = Math.max(2, Math.floor(LIMITS.fieldLines / count));
  function block([index, effect]: [number, Effect]): string {
    const heading = effectLine(effect, index + 1);
    const { scope, preview } = effect;
    const isLead = index === 0;
    // The lead's preview is the card's body, and the query belongs to the request as a whole.
    const ours = {
      ...(scope.base && !heading.includes(` into ${scope.base} `) && { base: scope.base }),
      ...(scope.file && scope.file.length > 1 && { files: scope.file }),
      ...(!isLead && preview && { text: preview.text }),
    };
    const fields = [
      ...leavesOf(ours).map((leaf) => ({ leaf, isKey: true })),
      ...shownFields(effect, heading, isLead ? params : {}),
    ];
    const max = (room - MARK_ROOM) / count - heading.length - 1 - lines * INDENT.length;
    return [heading, ...fieldLines(fields, { max, lines })].join(`\n${INDENT}`);
  }
  return listing([...effects.entries()], block, { max: room, lines: LIMITS.effects, noun: "action" });
}

function fieldLines(fields: readonly Field[], limits: { max: number; lines: number }): string[] {
  const toLine = ({ leaf, isKey }: Field): string =>
    `${isKey ? "" : AGENT_NAMED}${nameOf(leaf)}: ${line(textOf(leaf), LIMITS.value)}`;
  return listing(fields, toLine, { ...limits, noun: "field" });
}

function shownFields(effect: Effect, heading: string, params: JsonObject): Field[] {
  const isRepeat = createRepeatTest(effect, heading);
  return rankedLeaves(effect, params).filter(({ leaf }) => !isRepeat(leaf));
}

export function effectLine({ summary, tier, pin }: Effect, position: number): string {
  const head = pin ? `, head ${line(pin.commit ?? "unknown", LIMITS.value)}` : "";
  return `${position}. ${line(summary, LIMITS.summaryInList)} (${tier.replace("_", " ")}${head})`;
}

/** These repeat the title on purpose: a title can quote the agent, and these lines cannot. */
function factLines({ scope, resource, pin }: Effect): string[] {
  const { repo, branch, base, file } = scope;
  const facts = {
    // A note says when the repository is not known.
    repo: !repo || resource?.includes(repo) ? undefined : repo,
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

function rankedLeaves({ fields, keyFields, repeatedFields }: Effect, params: JsonObject): Field[] {
  const repeated = new Set(repeatedFields);
  const query = Object.fromEntries(Object.entries(params).map(([name, value]) => [`?${name}`, value]));
  const leaves = [
    ...leavesOf(query),
    ...leavesOf(fields).filter(
      (leaf) => !repeated.has(rootKey(leaf)) && (leaf.parent || !Object.hasOwn(query, leaf.key)),
    ),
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
