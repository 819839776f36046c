import type { Effect, Scope } from "@oked-openshell/classifier";
import { type CanonicalRequest, isJsonArray, isJsonObject, type Json } from "@oked-openshell/request";
import { FULLY, type Match, PARTLY, PENDING } from "./match.ts";

/** What a rule is matched against. */
export interface Subject {
  readonly request: CanonicalRequest;
  readonly effect: Effect;
}

/** The texts of a field, or how far an unknown field matches. */
export type Field = Match | { readonly members: readonly (string | undefined)[]; readonly atMost: Match };

export const SCOPE_NAMES: ReadonlySet<string> = new Set<keyof Scope>(["repo", "branch", "base", "file"]);

/** A member is undefined where a value has no text: null, an object, or an item that lacks the field. */
export function fieldOf({ request, effect }: Subject, name: string): Field {
  if (name.startsWith("?")) return found(own(request.params, name.slice(1)) ?? [], FULLY);

  let atMost: Match = FULLY;
  if (SCOPE_NAMES.has(name)) {
    const value = effect.scope[name as keyof Scope];
    if (value === null) return PENDING;
    if (value !== undefined) return found(value, FULLY);
    // GitHub ignores a key that does not apply, so an agent could add `branch` to any request.
    if (request.route.protocol !== "http" && request.route.protocol !== "mcp") atMost = PARTLY;
  }
  const values = valuesAt(effect.fields, name);
  return values.length === 0 && !effect.fieldsComplete ? PARTLY : found(values, atMost);
}

/** The first word of each name that `fieldOf` could find. Undefined when it could be any. */
export function fieldRoots({ request, effect }: Subject): string[] | undefined {
  if (!effect.fieldsComplete) return undefined;
  const inQuery = Object.keys(request.params).map((name) => `?${name}`);
  return [...Object.keys(effect.scope), ...Object.keys(effect.fields), ...inQuery].map(rootOf);
}

export function rootOf(name: string): string {
  const dot = name.indexOf(".");
  return dot < 0 ? name : name.slice(0, dot);
}

/** A list as one text, which is how the first release compared it. */
export function joined(members: readonly (string | undefined)[]): string {
  return members.filter((member) => member !== undefined).join(", ");
}

function found(value: Json, atMost: Match): Field {
  return { members: textsOf(value), atMost };
}

/** An empty list reads as the empty text, so that it never meets a condition for want of members. */
function textsOf(value: Json): (string | undefined)[] {
  if (isJsonArray(value))
    return value.flatMap((item) => (isJsonArray(item) && item.length === 0 ? "" : textsOf(item)));
  return [typeof value === "object" ? undefined : String(value)];
}

/** Every value that the dotted name can mean, as a key may itself hold dots. */
function valuesAt(value: Json | undefined, name: string): Json[] {
  if (isJsonArray(value) && !/^\d+(?:\.|$)/.test(name)) {
    return value.flatMap((item) => {
      const values = valuesAt(item, name);
      return values.length > 0 ? values : [null];
    });
  }
  const whole = own(value, name);
  let values: Json[] = whole === undefined ? [] : [whole];
  for (let dot = name.indexOf("."); dot >= 0; dot = name.indexOf(".", dot + 1)) {
    const inner = own(value, name.slice(0, dot));
    if (inner !== undefined) values = values.concat(valuesAt(inner, name.slice(dot + 1)));
  }
  return values;
}

function own(value: Json | undefined, key: string): Json | undefined {
  if (isJsonArray(value)) return value[Number(key)];
  return isJsonObject(value) && Object.hasOwn(value, key) ? value[key] : undefined;
}
