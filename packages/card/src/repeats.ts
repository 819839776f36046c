import type { Effect } from "@oked-openshell/classifier";
import { isJsonObject } from "@oked-openshell/request";
import type { Leaf } from "./leaves.ts";

/** Fields that the classifier adds for rules. The summary already says as much. */
const BOOKKEEPING = new Set(["operation_type", "root_fields", "update", "content_bytes"]);
const TARGET_ID = /^(?:pullRequest|issue|repository|subject|ref)Id$/;

/**
 * Finds the fields of a GitHub effect that the card already shows in its title, a fact or its preview.
 * Elsewhere we do not know what a field means, so none counts as a repeat.
 */
export function createRepeatTest(effect: Effect, title: string): (leaf: Leaf) => boolean {
  const { operation, fields, scope, resource, pin, preview } = effect;
  if (!operation.startsWith("github.")) return () => false;

  // A mutation's input is also given under the names that REST uses, and those are the ones shown.
  const input = isJsonObject(fields["input"]) && "root_fields" in fields ? fields["input"] : {};
  const restTexts = new Set(Object.values(fields).filter((value) => typeof value === "string"));
  const ids = Object.keys(input).filter((key) => key.endsWith("Id") && key !== "clientMutationId");

  function repeatsInput({ key, value }: Leaf): boolean {
    if (TARGET_ID.test(key) && ids.length === 1) return resource !== null;
    const twin = fields[key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)];
    if (typeof value !== "string") return twin === value;
    return twin === value.toLowerCase() || restTexts.has(value);
  }

  function repeatsFact({ key, value }: Leaf): boolean {
    switch (key) {
      case "branch":
      case "base":
        return value === scope[key];
      case "ref":
        return value === `refs/heads/${scope.branch}`;
      case "path":
        return value === scope.file?.[0];
      case "sha":
        return value === pin?.commit;
      case "title":
        return typeof value === "string" && title.includes(`'${value}'`);
      case "content":
      case "commits":
        return preview !== undefined;
      default:
        return value === preview?.text || (BOOKKEEPING.has(key) && !effect.keyFields.includes(key));
    }
  }

  return (leaf) => (leaf.parent ? leaf.parent.value === input && repeatsInput(leaf) : repeatsFact(leaf));
}
