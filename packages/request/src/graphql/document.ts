import type { FragmentDefinitionNode, OperationDefinitionNode, SelectionSetNode } from "graphql";
import { parse } from "graphql/language/parser";
import { LRUCache } from "lru-cache";
import { MAX_DEPTH, MAX_GRAPHQL_TOKENS } from "../limits.ts";
import { pastLimit, Unreadable } from "../reading.ts";

export interface GraphqlDocument {
  readonly operations: readonly OperationDefinitionNode[];
  /** A name has several fragments only in an invalid document. */
  readonly fragments: ReadonlyMap<string, readonly FragmentDefinitionNode[]>;
  readonly tokens: number;
}

/** gh sends the same few dozen documents all day. Sizes are in characters of source. */
const recent = new LRUCache<string, GraphqlDocument>({
  max: 256,
  maxSize: 128 * 1024,
  maxEntrySize: 8 * 1024,
  sizeCalculation: (_document, source) => source.length,
});

export function parseDocument(source: string): GraphqlDocument {
  const known = recent.get(source);
  if (known) return known;
  const { definitions, tokenCount = 0 } = parseSyntax(source);
  const operations = definitions.filter((node) => node.kind === "OperationDefinition");
  const fragments = definitions.filter((node) => node.kind === "FragmentDefinition");
  if (operations.length === 0 || operations.length + fragments.length < definitions.length) {
    throw new Unreadable("The GraphQL document is not one that a server can run.");
  }
  for (const { selectionSet } of [...operations, ...fragments]) checkDepth(selectionSet, 1);
  const document = {
    operations,
    fragments: Map.groupBy(fragments, ({ name }) => name.value),
    tokens: tokenCount,
  };
  recent.set(source, document);
  return document;
}

function parseSyntax(source: string): ReturnType<typeof parse> {
  try {
    return parse(source, {
      noLocation: true,
      maxLexicalTokens: MAX_GRAPHQL_TOKENS,
      maxComments: MAX_GRAPHQL_TOKENS,
    });
  } catch {
    throw new Unreadable("The GraphQL document has a syntax error, or is too long or too deep to read.");
  }
}

function checkDepth({ selections }: SelectionSetNode, depth: number): void {
  if (depth > MAX_DEPTH) throw pastLimit(MAX_DEPTH, "levels of nesting");
  for (const selection of selections) {
    if ("selectionSet" in selection && selection.selectionSet) checkDepth(selection.selectionSet, depth + 1);
  }
}
