import { classify } from "../src/index.ts";

const API = "https://api.github.com";
export const A = "a".repeat(40);
export const B = "b".repeat(40);
export const ZERO = "0".repeat(40);
export const MAIN = { defaultBranch: "main" };
export const PULL = {
  repo: "acme/web",
  number: 42,
  title: "Fix login",
  base: "main",
  head: "feat",
  headRepo: "acme/web",
  headCommit: B,
};

const NODES = {
  R: { type: "repository", repo: "acme/web", defaultBranch: "main" },
  PR: { type: "pull", ...PULL },
  PR2: { type: "pull", ...PULL, number: 43, headCommit: A },
  I: { type: "issue", repo: "acme/web", number: 1, title: "Bug" },
  ELSEWHERE: { type: "other", repo: "evil/web", number: 9 },
  REVIEW: { type: "other", repo: "acme/web", number: 42 },
  BUG: { type: "other", repo: "acme/web", name: "bug" },
  FEAT: { type: "ref", repo: "acme/web", ref: "refs/heads/feat" },
  MAIN: { type: "ref", repo: "acme/web", ref: "refs/heads/main" },
};

/** A GitHub where all is well, but for the answers given. */
export function factsWith(answers = {}) {
  const usual = {
    repository: NODES.R,
    repositoryId: NODES.R,
    pull: PULL,
    contentsAccess: { readable: true },
    refMove: { changesDotGithub: false },
    push: { history: "fast-forward", changesDotGithub: false, subjects: ["Fix login"] },
    ...answers,
  };
  return {
    get: (need) => (need.type in usual ? usual[need.type] : (NODES[need.id] ?? { unknown: "No such id." })),
  };
}

export const KNOWN = { facts: factsWith() };
export const NO_ACCESS = { unknown: "No token.", noAccess: true };
export const NO_TOKEN = { facts: { get: () => NO_ACCESS } };

/** `line` is a method and a path, which follows /repos/acme/web unless it starts with `~`. */
export function rest(line, body?, headers?) {
  const [method, path = ""] = line.split(" ");
  return {
    method,
    url: path.startsWith("~") ? API + path.slice(1) : `${API}/repos/acme/web${path}`,
    body,
    headers,
  };
}

export function graphql(query, variables?, extra = {}) {
  return { method: "POST", url: `${API}/graphql`, body: { query, variables, ...extra } };
}

export function mutation(name, input) {
  return graphql(`mutation($input: Input!) { ${name}(input: $input) { clientMutationId } }`, { input });
}

/** Each command is `from to ref`. */
export function push(...commands) {
  const lines = commands.map((command, index) => (index === 0 ? `${command}\0 report-status` : command));
  const packets = lines.map((line) => (Buffer.byteLength(line) + 4).toString(16).padStart(4, "0") + line);
  return {
    method: "POST",
    url: "https://github.com/acme/web.git/git-receive-pack",
    body: `${packets.join("")}0000`,
  };
}

export function effectOf(input, options: object = MAIN) {
  return classify(input, options).effects[0]!;
}

/** Best case, tier and worst case. */
export function rangeOf(input, options: object = MAIN) {
  const { bestCase, tier, worstCase } = effectOf(input, options);
  return `${bestCase} ${tier} ${worstCase}`;
}
