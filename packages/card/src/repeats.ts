import type { Effect } from "@oked-openshell/classifier";
import { type Leaf, textOf } from "./leaves.ts";

/** Fields that the classifier adds for rules. The summary already says as much. */
const BOOKKEEPING = new Set(["update", "content_bytes"]);

/**
 * Finds the fields of a GitHub effect that the card already shows in its heading, a fact or its preview.
 * Elsewhere we do not know what a field means, so none counts as a repeat.
 */
export function createRepeatTest(effect: Effect, heading: string): (leaf: Leaf) => boolean {
  const { operation, scope, resource, pin, preview } = effect;
  if (effect.source === "oked" || !operation.startsWith("github.")) return () => false;
  const isInHeading = (leaf: Leaf): boolean => `${heading} `.includes(` ${textOf(leaf)} `);

  return (leaf) => {
    const { key, value, parent } = leaf;
    // The files of a commit, a tree or a gist.
    if (parent) {
      const isAddition = parent.parent?.key === "additions" && key === "path" && Boolean(scope.file);
      return isAddition || (preview !== undefined && /^contents?$/.test(key) && Boolean(value));
    }
    switch (key) {
      case "branch":
      case "base":
        return value === scope[key];
      case "ref":
        return (
          typeof value === "string" &&
          (value.replace(/^refs\/heads\//, "") === scope.branch || resource === `${scope.repo}@${value}`)
        );
      case "path":
        return scope.file?.[0] === [value].flat()[0];
      case "sha":
        return value === pin?.commit;
      case "title":
        return typeof value === "string" && heading.includes(`'${value}'`);
      case "labels":
      case "node_id":
      case "?name":
        return isInHeading(leaf);
      case "body":
        return Array.isArray(value)
          ? value === effect.fields["labels"]
          : value === preview?.text || (value === "" && !operation.includes("update"));
      case "content":
      case "commits":
        return preview !== undefined;
      default:
        return (
          (typeof value === "string" && key.endsWith("message") && value === preview?.text) ||
          (BOOKKEEPING.has(key) && !effect.keyFields.includes(key))
        );
    }
  };
}
