import { isJsonArray, type Json } from "@oked-openshell/request";
import { filePreview, filesPreview, textPreview } from "../../preview.ts";
import { asList, asObject, asText, count, isAbsent } from "../../values.ts";
import { type Branch, branchIn, raiseFor } from "../branches.ts";
import type { Call, Finding, Judges } from "../call.ts";
import { checkFiles } from "../files.ts";
import { guardCommit } from "../guard.ts";
import { onBranch, readRef } from "./refs.ts";

export const COMMIT_JUDGES: Judges = {
  "contents.put": commit,
  "repos.deleteFile": commit,

  "git.createBlob": ({ args }) => ({
    summary: "Create a blob",
    scope: { file: null },
    preview:
      args["encoding"] === "base64"
        ? filePreview(args["content"])
        : textPreview("File content", args["content"]),
  }),

  "git.createTree"(call) {
    const { tree } = call.args;
    const file = checkFiles(call, isJsonArray(tree) ? tree.map(pathOf) : [undefined]);
    const entries = asList(tree).map(asObject);
    return {
      summary: file ? `Create a tree with ${filesInWords(file)}` : "Create a tree",
      scope: { file },
      preview: filesPreview(entries.map(({ path, content }) => [path, textPreview("File content", content)])),
    };
  },

  "git.createCommit"(call) {
    guardCommit(call);
    const preview = textPreview("Commit message", call.args["message"]);
    return {
      summary: "Create a commit object",
      scope: { file: null },
      keyFields: ["tree", "parents"],
      preview,
    };
  },

  /** GitHub writes this commit, so we cannot see what it changes. */
  "codeScanning.commitAutofix"(call) {
    const branch = branchIn(call, call.args["target_ref"]);
    const summary = `Commit the autofix for alert ${call.params["alert_number"]} to ${inWords(branch)}`;
    return { ...onBranch(branch), summary, scope: { branch: branch.name ?? null, file: null } };
  },
};

/** One file by REST, named in the path, or any number by GraphQL. */
function commit(call: Call): Finding {
  const { path } = call.params;
  return path === undefined ? commitChanges(call) : commitFile(call, path);
}

function commitFile(call: Call, path: string): Finding {
  const { args, entry } = call;
  const branch = branchIn(call, args["branch"]);
  raiseFor(call, branch, "warning", "review");
  const file = checkFiles(call, [path]);
  const name = file?.[0] ?? path;
  const update = !isAbsent(args["sha"]);
  const verb = entry.deletes ? "Delete" : update ? "Update" : "Create";
  const content = asText(args["content"]);
  const finding = onBranch(branch);
  const isDefault = isAbsent(args["branch"]) && !call.context.isUnread;
  return {
    ...finding,
    ...(isDefault && { within: "@default" }),
    summary: `${verb} file ${name} on ${isDefault && !branch.name ? "the default branch" : inWords(branch)}`,
    scope: { ...finding.scope, file: [name] },
    page: update ? `/blob/${branch.name ?? "HEAD"}/${name}` : finding.page,
    fields: {
      path: name,
      ...(!entry.deletes && { update }),
      ...(content !== undefined && { content_bytes: Buffer.byteLength(content, "base64") }),
    },
    keyFields: ["message"],
    preview: filePreview(content),
  };
}

function commitChanges(call: Call): Finding {
  const { branch, words, finding } = readRef(call, call.target.ref);
  if (branch) raiseFor(call, branch, "warning", "review");
  const [additions, deletions] = [asList(call.args["additions"]), asList(call.args["deletions"])];
  const file = checkFiles(call, [...additions, ...deletions].map(pathOf));
  const what = file && file.length > 0 ? ` ${filesInWords(file)}` : "";
  return {
    ...finding,
    summary: call.entry.deletes ? `Delete${what} on ${words}` : `Commit${what} to ${words}`,
    scope: { ...finding.scope, file },
    fields: {
      ...(file && { path: file.length === 1 ? (file[0] ?? "") : file }),
      ...(branch?.name && { branch: branch.name }),
    },
    keyFields: ["message", "deletions"],
    preview: filesPreview(additions.map(asObject).map(({ path, contents }) => [path, filePreview(contents)])),
  };
}

function pathOf(item: Json): Json | undefined {
  return asObject(item)["path"];
}

function filesInWords(files: readonly string[]): string {
  return files.length === 1 ? `file ${files[0]}` : count(files.length, "file");
}

function inWords({ name }: Branch): string {
  return name ?? "an unknown branch";
}
