import { bytesPreview, textPreview } from "../../preview.ts";
import { asText, inWords } from "../../values.ts";
import { shortBranchName } from "../branches.ts";
import type { Call, Finding, Judge, Judges } from "../call.ts";

function onRun(verb: string): Judge {
  return ({ params: { run_id: run } }) => ({
    summary: `${verb} workflow run ${run}`,
    page: `/actions/runs/${run}`,
  });
}

function release({ args }: Call, summary: string): Finding {
  return {
    summary,
    page: "/releases",
    keyFields: ["tag_name", "target_commitish", "draft", "prerelease", "make_latest"],
    preview: textPreview("Release notes", args["body"]),
  };
}

export const AUTOMATION_JUDGES: Judges = {
  "actions.createWorkflowDispatch"({ args, params: { workflow_id: workflow }, context }) {
    const ref = context.isUnsure ? undefined : asText(args["ref"]);
    return {
      summary: `Run workflow ${workflow} on ${inWords(args["ref"])}`,
      scope: { branch: ref === undefined ? null : shortBranchName(ref) },
      page: "/actions",
      keyFields: ["inputs"],
    };
  },
  "actions.reRunWorkflow": onRun("Re-run"),
  "actions.reRunWorkflowFailedJobs": onRun("Re-run the failed jobs of"),
  "actions.cancelWorkflowRun": onRun("Cancel"),
  "actions.approveWorkflowRun": onRun("Approve a fork's"),
  "repos.createDispatchEvent": ({ args }) => ({
    summary: `Start the workflows for event ${inWords(args["event_type"])}`,
    keyFields: ["client_payload"],
  }),

  "repos.createCommitStatus"({ args, params: { sha }, risk }) {
    if (args["state"] === "success") risk.note("A green status can release an auto-merge.");
    const summary = `Set status '${inWords(args["context"] ?? "default")}' to ${inWords(args["state"])} on ${sha}`;
    return { summary, page: `/commit/${sha}` };
  },

  "repos.createRelease"(call) {
    const { draft, tag_name: tag } = call.args;
    if (draft !== true) call.risk.note("GitHub creates the tag if it does not exist.");
    return release(call, `${draft === true ? "Draft" : "Publish"} release ${inWords(tag)}`);
  },
  "repos.updateRelease": (call) =>
    release(
      call,
      `${call.args["draft"] === false ? "Publish" : "Edit"} release ${call.params["release_id"]}`,
    ),
  "repos.deleteRelease": ({ params }) => ({
    summary: `Delete release ${params["release_id"]}`,
    page: "/releases",
  }),
  "repos.uploadReleaseAsset": ({ params, context: { request } }) => ({
    summary: `Upload ${inWords(request.params["name"])} to release ${params["release_id"]}`,
    page: "/releases",
    keyFields: ["content_bytes"],
    preview:
      request.content.type === "bytes" ? bytesPreview("File content", request.content.start) : undefined,
  }),
};
