import { expect, test } from "vitest";
import { head, read } from "../test/read.ts";
import { routeOf } from "./index.ts";

const options = {
  enterpriseHosts: ["Git.Corp.example"],
  mcpEndpoints: ["Tools.example/v1/rpc/", "api.github.com/x"],
};
const route = (url: string) => routeOf(head("POST", url), options);

test.each([
  [
    "API.GitHub.com./repos/a/b%2Fc",
    { protocol: "github-rest", site: "github.com", apiPath: "/repos/a/b%2Fc" },
  ],
  ["uploads.github.com/repos/a/b", { protocol: "github-rest", site: "github.com" }],
  ["api.github.com/GraphQL/", { protocol: "github-graphql" }],
  ["api.github.com//%67raphql", { protocol: "github-graphql" }],
  ["api.acme.ghe.com/graphql", { protocol: "github-graphql", site: "acme.ghe.com" }],
  ["git.corp.example/api/graphql", { protocol: "github-graphql", site: "git.corp.example" }],
  ["git.corp.example/API/v3/repos/a/b", { protocol: "github-rest", apiPath: "/repos/a/b" }],
  ["git.corp.example/api/uploads/repos/a/b", { protocol: "github-rest", apiPath: "/repos/a/b" }],
  ["git.corp.example/a/b.git/git-receive-pack", { protocol: "git", repo: "a/b", service: "receive-pack" }],
  ["www.github.com/Acme/Web/git-receive-pack/", { protocol: "git", site: "github.com", repo: "Acme/Web" }],
  ["github.com/a/b.GIT/git%2Dreceive-pack", { protocol: "git", repo: "a/b", service: "receive-pack" }],
  ["acme.ghe.com/a/b.wiki.git/info/refs", { protocol: "git", repo: "a/b.wiki", service: "info-refs" }],
  [
    "gist.github.com/sam/abc.git/git-upload-pack",
    { protocol: "git", repo: "gist/abc", service: "upload-pack" },
  ],
  ["github.com/a/b.git/info/lfs/objects/batch", { protocol: "git", service: "lfs" }],
  ["github.com/a/b/settings/git-upload-pack", { protocol: "github-web" }],
  ["gitlab.example/a/b.git/git-upload-pack", { protocol: "http" }],
  ["api.github.com.evil.example/graphql", { protocol: "http" }],
  ["any.example/mcp/", { protocol: "mcp", official: false }],
  ["tools.example/v1/rpc", { protocol: "mcp", official: false }],
  ["api.githubcopilot.com/mcp/x/issues", { protocol: "mcp", official: true }],
  ["api.githubcopilot.com/mcp/../chat", { protocol: "http" }],
  ["any.example/mcp/reboot", { protocol: "http" }],
  ["any.example/v1/rpc", { protocol: "http" }],
  ["api.github.com/mcp", { protocol: "github-rest" }],
  ["api.github.com/x", { protocol: "github-rest" }],
  ["github.com/mcp", { protocol: "github-web" }],
])("routes %s", (url, expected) => {
  expect(route(url)).toMatchObject(expected);
});

test.each([
  ["api.github.com/repos/a/b/contents/openshell:resolve:env:TOKEN", true],
  ["api.github.com/repos/a/b/contents/openshell%3aresolve%3Aenv%3ATOKEN", true],
  ["api.github.com/search/code?q=%zz+ghp_OPENSHELL%2DRESOLVE-ENV-X", true],
  ["github.com/a/b?x=openshell:resolve:env:v2_TOKEN", true],
  ["api.github.com/repos/nvidia/openshell", false],
  ["maps.example/v1?key=openshell:resolve:env:KEY", false],
])("placeholder in %s: %s", (url, expected) => {
  expect(read("GET", url).hasPlaceholder).toBe(expected);
});
