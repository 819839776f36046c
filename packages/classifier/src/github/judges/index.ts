import type { Judges } from "../call.ts";
import { AUTOMATION_JUDGES } from "./automation.ts";
import { COMMIT_JUDGES } from "./commits.ts";
import { ISSUE_JUDGES } from "./issues.ts";
import { MERGE_JUDGES } from "./merges.ts";
import { PULL_JUDGES } from "./pulls.ts";
import { REF_JUDGES } from "./refs.ts";
import { SETTINGS_JUDGES } from "./settings.ts";

/**
 * A judge words an operation with the request's values, and raises its family's tier where those call
 * for it. An operation that has none keeps its family's tier and GitHub's own description.
 */
export const JUDGES: Judges = {
  ...AUTOMATION_JUDGES,
  ...COMMIT_JUDGES,
  ...ISSUE_JUDGES,
  ...MERGE_JUDGES,
  ...PULL_JUDGES,
  ...REF_JUDGES,
  ...SETTINGS_JUDGES,
};
