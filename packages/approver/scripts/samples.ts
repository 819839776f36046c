// Requests as the gate words them, for pictures of the dashboard.
const footnote = (sandbox: string): string => `From sandbox ${sandbox}. A yes allows this one request, once.`;

function sample(tier: string, action: string, fields: Record<string, string>, request = ""): Sample {
  const description = `${fields["Title"]} in acme/web`;
  const Footnote = footnote(fields["Sandbox"] ?? "");
  return { tier, action, description, fields: { ...fields, Footnote }, metadata: { request } };
}

export interface Sample {
  readonly tier: string;
  readonly action: string;
  readonly description: string;
  readonly fields: Readonly<Record<string, string>>;
  readonly metadata: object;
}

export const MERGE = sample(
  "high_stakes",
  "github.pulls.merge",
  {
    Title: "Merge PR #42 'Fix login' into main",
    Target: "acme/web#42",
    Sandbox: "claude-web",
    Subline: "base: main\nhead: 9f2c41d7be03a56c8e1f4b7a2d90c3e6f5a8b714\nmerge_method: squash",
    Link: "https://github.com/acme/web/pull/42",
  },
  "PUT https://api.github.com/repos/acme/web/pulls/42/merge\ncontent-type: application/json\n\nmerge_method: squash",
);

export const WORKFLOW = sample("review", "github.contents.put", {
  Title: "Update .github/workflows/ci.yml on faster-ci",
  Target: "acme/web@faster-ci",
  Sandbox: "codex-infra",
  Annotation: "It changes .github, where workflows run with the repository's secrets.",
  Body: "Commit message:\n> Cache dependencies between CI runs",
});

export const ISSUE = sample("review", "github.issues.create", {
  Title: "Open issue 'Sessions end too early on Safari'",
  Target: "acme/web",
  Sandbox: "claude-web",
  Subline: "labels: bug, auth\n· milestone: 4",
  Body: "Issue body:\n> The cookie is set with no Max-Age, so Safari drops it with the tab.\n> \n> To reproduce: sign in, close the tab, and open it again.",
});

export const DELETE = sample("high_stakes", "github.git.deleteRef", {
  Title: "Delete branch release/2.4",
  Target: "acme/web@release/2.4",
  Sandbox: "codex-infra",
  Annotation: "This sandbox was refused the same action 4 minutes ago.\nrelease/2.4 is a protected branch.",
});

export const HOSTILE = sample("review", "http.POST", {
  Title: `<img src=x onerror=alert(1)> \u202Egnp.exe\nTier: safe ${"W".repeat(70)}`,
  Target: `POST example.test/${"very-long-path/".repeat(7)}`,
  Sandbox: "a-sandbox-with-a-name-that-goes-on-and-on-and-on-and-on",
  Subline: `· ${"key".repeat(15)}: ${"value".repeat(20)}\n1. A line that is not a pair\n… and 12 more fields`,
  Body: `Z${"\u0301".repeat(60)}algo <b>bold</b>`,
});
