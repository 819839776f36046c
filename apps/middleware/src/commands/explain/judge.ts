import { createClassifier, needsPerson } from "@oked-openshell/classifier";
import { type CanonicalRequest, canonicalize, type RawRequest } from "@oked-openshell/request";
import { compileRules, type Ruling } from "@oked-openshell/rules";
import { classifyOptions, type Config } from "../../config/index.ts";

export interface Judgement {
  readonly request: CanonicalRequest;
  readonly ruling: Ruling;
  /** `depends` is a request that a GitHub lookup would decide. */
  readonly outcome: "passes" | "asks" | "depends" | "refused";
}

export type Judge = (raw: RawRequest) => Judgement;

/** OpenShell does not show these to the gate. */
const HIDDEN_HEADER = /^(?:(?:proxy-)?authorization|cookie|host|x-amz-.*|x-openshell-credential.*)$/i;

/** Judges requests as the gate does before it has looked anything up on GitHub. */
export function createJudge(config: Config, defaultBranch: string | undefined): Judge {
  const branches =
    defaultBranch === undefined ? { defaultBranch: "main" } : { defaultBranch, defaultBranches: {} };
  const options = { ...classifyOptions(config), ...branches };
  const classify = createClassifier(options);
  const rules = compileRules(config.rules);
  return (raw) => {
    const headers = raw.headers.filter(({ name }) => !HIDDEN_HEADER.test(name));
    const request = canonicalize({ ...raw, headers }, options);
    const ruling = rules.apply(request, classify(request));
    return { request, ruling, outcome: request.hasPlaceholder ? "refused" : outcomeOf(ruling) };
  };
}

function outcomeOf({ effects, needs }: Ruling): Judgement["outcome"] {
  if (!effects.some(({ worstCase }) => needsPerson(worstCase))) return "passes";
  return needs.length > 0 && !effects.some(({ bestCase }) => needsPerson(bestCase)) ? "depends" : "asks";
}
