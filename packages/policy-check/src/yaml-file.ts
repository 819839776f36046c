import {
  type Document,
  LineCounter,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  parseDocument,
  visit,
} from "yaml";
import type { Finding } from "./findings.ts";
import type { KeyPath, Source } from "./types.ts";
import { type Reading, invalid, syntaxFix, tooLarge } from "./validate.ts";

/** Room for anchors in every endpoint of a large policy, and not for aliases that multiply. */
const MAX_ALIAS_COUNT = 2000;
const MAX_VALUES = 50_000;

export interface YamlFile {
  readonly data: unknown;
  /** The line of a key, or of its nearest parent that the file has. It follows aliases and merge keys. */
  readonly lineOf: (path: KeyPath) => number;
}

/** The node that names `key` in `parent`, and its value. */
function childOf(document: Document, parent: unknown, key: PropertyKey): [unknown, unknown] | undefined {
  const node = isAlias(parent) ? parent.resolve(document) : parent;
  if (isSeq(node)) return [node.items[Number(key)], node.items[Number(key)]];
  if (!isMap(node)) return undefined;
  const pairOf = (name: PropertyKey): (typeof node.items)[number] | undefined =>
    node.items.find((pair) => isScalar(pair.key) && pair.key.source === name);
  const own = pairOf(key);
  if (own) return [own.key, own.value];
  const merged = pairOf("<<")?.value;
  return (isSeq(merged) ? merged.items : [merged]).map((each) => childOf(document, each, key)).find(Boolean);
}

export function readYaml(source: Source): Reading<YamlFile> {
  const refusal = tooLarge("policy_invalid", source);
  if (refusal) return { findings: [refusal] };

  const { file } = source;
  // YAML counts a lone CR as a line break, and the parser does not.
  const text = source.text.replace(/\r\n?/g, "\n");
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false, merge: true, logLevel: "error" });
  const lineAt = (offset = 0): number => lineCounter.linePos(offset).line;
  const fault = (offset: number | undefined, what: string, fix = syntaxFix(text)): Finding =>
    invalid("policy_invalid", { file, line: lineAt(offset), rule: null }, what, fix);

  const findings = document.errors.slice(0, 1).map(({ code, message, pos: [start] }) => {
    if (code === "MULTIPLE_DOCS") return fault(start, "A second YAML document starts here", "Keep one.");
    if (code !== "DUPLICATE_KEY")
      return fault(start, `This is not valid YAML (${message.replace(/: .*/s, "")})`);
    return fault(
      start,
      `"${/^[^:\n]*/.exec(text.slice(start))?.[0]}" is given twice`,
      "Keep one of the two.",
    );
  });
  if (findings.length > 0) return { findings };

  function lineOf(path: KeyPath): number {
    let [named, node]: unknown[] = [undefined, document.contents];
    for (const key of path) [named, node] = childOf(document, node, key) ?? [named, undefined];
    return isNode(named) ? lineAt(named.range?.[0]) : 1;
  }

  try {
    const anchors = new Set<string>();
    visit(document, {
      Node(_, node) {
        if (!isAlias(node)) return void anchors.add(node.anchor ?? "");
        if (anchors.has(node.source)) return;
        findings.push(fault(node.range?.[0], `*${node.source} names no anchor`, "Put a pattern in quotes."));
      },
    });
    if (findings.length > 0) return { findings };
    let values = 0;
    const reviver = (_: unknown, value: unknown): unknown => {
      if (++values > MAX_VALUES) throw new Error(`it has over ${MAX_VALUES} values`);
      // A key with nothing after it counts as absent.
      return value ?? undefined;
    };
    const data = document.toJS({ maxAliasCount: MAX_ALIAS_COUNT, reviver });
    return { value: { data, lineOf }, findings };
  } catch (error) {
    return { findings: [fault(0, `The file cannot be expanded (${(error as Error).message})`)] };
  }
}
