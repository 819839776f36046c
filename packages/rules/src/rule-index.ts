import { fieldRoots, type Subject } from "./fields.ts";
import { isAscii } from "./literals.ts";
import type { Aspect, Matcher } from "./matchers.ts";

/** Past this a text is cheaper to hand to each rule than to search for every literal. */
const MAX_SEARCHED_LENGTH = 1024;

/** A trie of literals. Each node lists the positions of the rules filed under the text that leads to it. */
interface Node {
  readonly rules: number[];
  readonly next: Map<number, Node>;
}

interface Shelf {
  readonly aspect: Aspect;
  readonly trie: Node;
  readonly rules: number[];
}

/**
 * Files each rule under the rarest text that it needs, so that a request meets only the rules that
 * could match it. The search returns their positions in order, and may return some that do not match.
 */
export function createRuleIndex(rules: readonly (readonly Matcher[])[]): (subject: Subject) => number[] {
  const clues = rules.map((matchers) =>
    matchers.flatMap(({ aspect, clues }) => clues.map((literals) => ({ aspect, literals }))),
  );
  const users = Map.groupBy(
    clues.flat().flatMap(({ aspect, literals }) => literals.map((literal) => `${aspect.name}\n${literal}`)),
    (key) => key,
  );
  // Of two literals that as many rules use, the longer turns up in fewer texts.
  const cost = ({ aspect, literals }: { aspect: Aspect; literals: readonly string[] }): number =>
    literals.reduce(
      (sum, text) => sum + (users.get(`${aspect.name}\n${text}`)?.length ?? 0) + 1 / (2 + text.length),
      0,
    );

  const shelves = new Map<string, Shelf>();
  for (const [position, choices] of clues.entries()) {
    const { aspect, literals } = choices.reduce((best, choice) =>
      cost(choice) < cost(best) ? choice : best,
    );
    const shelf = shelves.get(aspect.name) ?? { aspect, trie: createNode(), rules: [] };
    shelves.set(aspect.name, shelf);
    shelf.rules.push(position);
    for (const literal of literals) nodeFor(shelf.trie, isAscii(literal) ? literal : "").rules.push(position);
  }

  const all = [...shelves.values()];
  const byRoot = Map.groupBy(all, ({ aspect }) => aspect.root);
  const fixed = byRoot.get(undefined) ?? [];

  function shelvesFor(subject: Subject): readonly Shelf[] {
    const roots = fixed.length < all.length ? fieldRoots(subject) : undefined;
    return roots ? fixed.concat([...new Set(roots)].flatMap((root) => byRoot.get(root) ?? [])) : all;
  }

  return (subject) => {
    const found = new Set<number>();
    for (const shelf of shelvesFor(subject)) {
      const texts = shelf.aspect.texts(subject);
      if (texts?.every(isSearchable)) for (const text of texts) search(shelf.trie, text.toLowerCase(), found);
      else for (const position of shelf.rules) found.add(position);
    }
    return [...found].sort((a, b) => a - b);
  };
}

/** Outside ASCII, a pattern's idea of letter case is not that of `toLowerCase`. */
function isSearchable(text: string): boolean {
  return text.length <= MAX_SEARCHED_LENGTH && isAscii(text);
}

function createNode(): Node {
  return { rules: [], next: new Map() };
}

function nodeFor(root: Node, literal: string): Node {
  let node = root;
  for (let at = 0; at < literal.length; at++) {
    const next = node.next.get(literal.charCodeAt(at)) ?? createNode();
    node.next.set(literal.charCodeAt(at), next);
    node = next;
  }
  return node;
}

function search(root: Node, text: string, found: Set<number>): void {
  for (const position of root.rules) found.add(position);
  for (let start = 0; start < text.length; start++) {
    let node = root.next.get(text.charCodeAt(start));
    for (
      let at = start + 1;
      node;
      node = at < text.length ? node.next.get(text.charCodeAt(at++)) : undefined
    ) {
      for (const position of node.rules) found.add(position);
    }
  }
}
