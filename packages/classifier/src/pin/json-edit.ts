/** JSON whose strings and numbers keep their source text, so that writing it again changes none of them. */
export type Verbatim = Record<string, unknown>;

/** Not yet in TypeScript's library, though every supported Node has it. */
const { rawJSON, isRawJSON } = JSON as unknown as {
  rawJSON: (source: string) => unknown;
  isRawJSON: (value: unknown) => boolean;
};

export function parseVerbatim(text: string): unknown {
  return JSON.parse(text, (_key, value: unknown, context?: { source?: string }) =>
    context?.source === undefined ? value : rawJSON(context.source),
  );
}

export function isVerbatimObject(value: unknown): value is Verbatim {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !isRawJSON(value);
}

/** The text that a verbatim value holds, if it is a string. */
export function textOf(value: unknown): string | undefined {
  const plain: unknown = isRawJSON(value) ? JSON.parse(JSON.stringify(value)) : undefined;
  return typeof plain === "string" ? plain : undefined;
}
