import { hash } from "node:crypto";
import { itemAt } from "./item-at.ts";

export interface Random {
  between(low: number, high: number): number;
  chance(probability: number): boolean;
  pick<T>(items: readonly T[]): T;
  shuffled<T>(items: readonly T[]): T[];
}

/** Each actor has a stream of its own, so its choices do not depend on the others' timing. */
export function createRandom(seed: string, actor: string): Random {
  let draws = 0;
  const next = (): number => hash("sha256", `${seed}/${actor}/${draws++}`, "buffer").readUInt32BE() / 2 ** 32;
  return {
    between: (low, high) => Math.floor(low + next() * (high - low + 1)),
    chance: (probability) => next() < probability,
    pick: (items) => itemAt(items, Math.floor(next() * items.length)),
    shuffled: (items) =>
      items
        .map((item) => ({ item, place: next() }))
        .toSorted((a, b) => a.place - b.place)
        .map(({ item }) => item),
  };
}
