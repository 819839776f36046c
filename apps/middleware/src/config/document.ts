import { isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit, type YAMLError } from "yaml";
import { messageOf } from "../errors.ts";
import type { Fault } from "./faults.ts";
import type { KeyPath } from "./types.ts";

export interface YamlDocument {
  /** Undefined when there are faults. */
  readonly value: unknown;
  readonly faults: readonly Fault[];
  readonly lineOf: (path: KeyPath) => number;
}

function explain({ code, message, pos }: YAMLError, source: string): string {
  if (code === "DUPLICATE_KEY") return `${/^[^:\n]*/.exec(source.slice(pos[0]))?.[0]} is given twice`;
  if (code === "MULTIPLE_DOCS") return "a second YAML document starts here, and a config is only one";
  // After a colon the parser quotes the file, which may hold a misplaced secret.
  return `not valid YAML: ${message.replace(/: .*/s, "")}`;
}

/** Slips that are hard to see, and that the parser reports as something else. */
const SLIPS: readonly (readonly [RegExp, string])[] = [
  [/^ *\t\s*[^\s#]/, "this line is indented with a tab, and YAML needs spaces"],
  [/^[ -]*\u00a0|^[^#"']*:\u00a0/, "this line has a no-break space where YAML needs a plain one"],
  [/^```/, "this line is a Markdown fence, not YAML"],
];

function slipsIn(source: string): Fault[] {
  return source
    .split("\n")
    .flatMap((text, index) =>
      SLIPS.filter(([pattern]) => pattern.test(text)).map(([, message]) => ({ line: index + 1, message })),
    );
}

/** Reads YAML, and remembers where each key stood. */
export function readYaml(text: string): YamlDocument {
  const source = text.replace(/\r\n?/g, "\n");
  const lineCounter = new LineCounter();
  const document = parseDocument(source, {
    lineCounter,
    prettyErrors: false,
    merge: true,
    logLevel: "error",
  });
  const lineAt = (offset = 0): number => lineCounter.linePos(offset).line;

  function lineOf(path: KeyPath): number {
    let node: unknown = document.contents;
    let found: unknown;
    for (const step of path) {
      const pair = isMap(node)
        ? node.items.find(({ key }) => isScalar(key) && String(key.value) === step)
        : undefined;
      node = isSeq(node) ? node.items[Number(step)] : pair?.value;
      found = pair?.key ?? node ?? found;
    }
    return isNode(found) ? lineAt(found.range?.[0]) : 1;
  }

  const slips = document.errors.length > 0 ? slipsIn(source) : [];
  if (slips.length > 0) return { value: undefined, faults: slips, lineOf };

  const faults = [...document.errors, ...document.warnings].map((error) => ({
    line: lineAt(error.pos[0]),
    message: explain(error, source),
  }));
  visit(document, {
    Alias(_, alias) {
      if (alias.resolve(document)) return;
      faults.push({
        line: lineAt(alias.range?.[0]),
        message: "a value that starts with * must be in quotes",
      });
    },
  });

  try {
    return { value: faults.length > 0 ? undefined : (document.toJS() ?? {}), faults, lineOf };
  } catch (error) {
    return {
      value: undefined,
      faults: [{ line: 1, message: `not valid YAML: ${messageOf(error)}` }],
      lineOf,
    };
  }
}
