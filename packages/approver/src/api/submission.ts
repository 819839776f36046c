import { digest } from "@oked-openshell/client";
import * as z from "zod";
import { visibleLines } from "../card.ts";
import type { Call } from "../http/context.ts";
import { checked, readJson } from "../http/input.ts";
import { Refusal } from "../http/refusal.ts";
import { LIMITS } from "../limits.ts";
import type { Submission } from "../store/approvals.ts";

export const tierSchema = z.enum(["safe", "warning", "review", "high_stakes"]);
export const timeSchema = z.iso.datetime({ offset: true }).transform(Date.parse);

/** A lone surrogate can be neither stored nor signed. */
const text = z.string().overwrite((value) => value.toWellFormed());

const bodySchema = z.object({
  action: text.regex(/\S/, "must not be blank"),
  description: text.nullish(),
  tier: tierSchema.nullish(),
  fields: z.record(z.string(), text).nullish(),
  nonce: text.nullish(),
  client: text.nullish(),
  metadata: z
    .object({ source: text.nullish(), request: z.unknown().optional(), tool_input: z.unknown().optional() })
    .nullish(),
});

const deadlineSchema = z.object({ fields: z.object({ Deadline: timeSchema.optional() }) });

function deadlineOf(fields: object): number {
  const now = Date.now();
  const wanted = checked(deadlineSchema, { fields }).fields.Deadline ?? now + LIMITS.defaultWindowMs;
  return Math.min(wanted, now + LIMITS.maxWindowMs);
}

/** The receipt signs a tool's input, so the person must be able to read it. */
function toolInputText(toolInput: unknown): string {
  if (toolInput === null) return "";
  try {
    digest(toolInput);
    const compact = JSON.stringify(toolInput);
    // Indenting deep nesting costs its depth squared, so only what is short is indented.
    return compact.length > LIMITS.indentedChars ? compact : JSON.stringify(toolInput, null, 2);
  } catch {
    throw new Refusal(
      "bad_request",
      "metadata.tool_input: it is too deep, or holds a value that cannot be signed",
    );
  }
}

/** Reads the body of `POST /api/v1/approve`. Whatever its tier, a question goes to a person. */
export async function readSubmission(call: Call): Promise<Submission> {
  const { action, metadata, nonce, ...body } = await readJson(call, bodySchema, LIMITS.questionBytes);
  const question = {
    action,
    description: body.description ?? null,
    tier: body.tier ?? "review",
    fields: body.fields ?? {},
    client: body.client ?? null,
  };
  if (JSON.stringify(question).length > LIMITS.cardChars) {
    throw new Refusal(
      "too_large",
      `The action, description and fields exceed ${LIMITS.cardChars} characters.`,
    );
  }
  const toolInput = metadata?.tool_input ?? null;
  const parts = [metadata?.request, toolInputText(toolInput)].filter(
    (part) => part && typeof part === "string",
  );
  return {
    question,
    signed: { source: metadata?.source ?? "sdk", nonce, toolInput },
    wholeRequest: visibleLines(parts.join("\n\n").toWellFormed()),
    deadline: deadlineOf(question.fields),
  };
}
