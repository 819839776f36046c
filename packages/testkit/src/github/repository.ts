import { GithubError, found } from "./errors.ts";
import type { Git } from "./git.ts";

export interface Comment {
  readonly id: number;
  readonly nodeId: string;
  readonly body: string;
}

export interface Issue {
  readonly nodeId: string;
  readonly number: number;
  title: string;
  body: string;
  state: "open" | "closed";
  readonly comments: Comment[];
}

export interface Pull extends Issue {
  base: string;
  readonly head: string;
  readonly headRepo: Repository;
  readonly draft: boolean;
  readonly reviews: (Comment & { readonly event: string })[];
  /** The head as last seen: a closed pull request keeps it when the branch goes. */
  lastHead: string;
  mergeCommit: string | null;
}

export interface Release {
  readonly id: number;
  readonly fields: { tag_name: string; draft?: boolean; target_commitish?: string };
  readonly assets: { id: number; name: string; size: number; sha256: string }[];
}

export interface IssueInput {
  readonly title: string;
  readonly body?: string;
  readonly number?: number;
}

export interface PullInput extends IssueInput {
  readonly head: string;
  readonly headRepo?: Repository;
  readonly base?: string;
  readonly draft?: boolean;
}

export interface CommitInput {
  /** Moved to the new commit, and made if need be. Without one the commit is on no branch. */
  readonly branch?: string;
  /** The parent. By default the branch's tip, else the default branch's. */
  readonly from?: string;
  /** Contents by path; null deletes the file. */
  readonly files: Readonly<Record<string, string | Uint8Array | null>>;
  readonly message?: string;
}

export const isPull = (issue: Issue): issue is Pull => "head" in issue;

/** One repository's state, and the changes that REST, GraphQL and tests make to it. */
export class Repository {
  readonly id: number;
  readonly git: Git;
  readonly parent: Repository | undefined;
  /** `owner/name`. */
  name: string;
  defaultBranch = "main";
  readonly settings: Record<string, unknown> = { private: true, visibility: "private", archived: false };
  /** Issues and pull requests, by number. */
  readonly issues = new Map<number, Issue>();
  readonly releases: Release[] = [];
  /** Sealed values, by name. */
  readonly secrets = new Map<string, string>();
  #lastId = 100;

  constructor(id: number, name: string, git: Git, parent?: Repository) {
    this.id = id;
    this.name = name;
    this.git = git;
    this.parent = parent;
  }

  get owner(): string {
    return this.name.slice(0, this.name.indexOf("/"));
  }

  get nodeId(): string {
    return `R_kgDO${this.id}`;
  }

  refNodeId(ref: string): string {
    return `REF_${Buffer.from(`${this.id}:${ref}`).toString("base64url")}`;
  }

  nextId(): number {
    return ++this.#lastId;
  }

  setDefaultBranch(branch: string): void {
    found(this.tip(branch), `The branch ${branch} was not found`, 422);
    this.defaultBranch = branch;
    this.git.setHead(branch);
  }

  tip(branch: string): string | undefined {
    return this.git.ref(`refs/heads/${branch}`);
  }

  /** Makes or moves a branch, to a commit id or to another ref's tip. */
  setBranch(branch: string, to: string = this.defaultBranch): void {
    this.git.setRef(`refs/heads/${branch}`, found(this.git.peel(to, "commit")));
  }

  /** Returns the new commit's id. */
  commit({ branch, from, files, message = "Change files" }: CommitInput): string {
    const tip = (branch && this.tip(branch)) ?? this.tip(this.defaultBranch);
    const parent = from ? found(this.git.peel(from, "commit")) : tip;
    let tree = parent && this.git.peel(parent, "tree");
    for (const [path, content] of Object.entries(files)) {
      const blob =
        content === null ? null : { mode: "100644", type: "blob", sha: this.git.write("blob", content) };
      tree = this.git.editTree(tree, path, blob);
    }
    const sha = this.git.writeCommit(
      tree ?? this.git.write("tree", ""),
      parent ? [parent] : [],
      `${message}\n`,
    );
    if (branch) this.git.setRef(`refs/heads/${branch}`, sha);
    return sha;
  }

  createRef(ref: string, sha: string): void {
    if (!/^refs\/.+\/./.test(ref)) throw new GithubError(422, `${ref} is not a valid ref name.`);
    if (this.git.ref(ref)) throw new GithubError(422, "Reference already exists");
    this.git.setRef(ref, found(this.git.object(sha), "Object does not exist", 422).sha);
  }

  updateRef(ref: string, sha: string, force = false): void {
    const old = found(this.git.ref(ref), "Reference does not exist", 422);
    found(this.git.object(sha), "Object does not exist", 422);
    if (!force && this.git.mergeBase(old, sha) !== old)
      throw new GithubError(422, "Update is not a fast forward");
    this.git.setRef(ref, sha);
  }

  deleteRef(ref: string): void {
    found(this.git.ref(ref), "Reference does not exist", 422);
    this.git.setRef(ref, null);
  }

  #newIssue(prefix: string, { title, body = "", number }: IssueInput): Issue {
    if (!title) throw new GithubError(422, "Validation Failed");
    number ??= Math.max(0, ...this.issues.keys()) + 1;
    return { nodeId: `${prefix}_kwDO${this.id}n${number}`, number, title, body, state: "open", comments: [] };
  }

  addIssue(input: IssueInput): Issue {
    const issue = this.#newIssue("I", input);
    this.issues.set(issue.number, issue);
    return issue;
  }

  addPull(input: PullInput): Pull {
    const { head, headRepo = this, base = this.defaultBranch, draft = false } = input;
    found(this.tip(base), "Validation Failed: base is invalid", 422);
    const lastHead = found(headRepo.tip(head), "Validation Failed: head is invalid", 422);
    const issue = this.#newIssue("PR", input);
    const pull = { ...issue, base, head, headRepo, draft, reviews: [], lastHead, mergeCommit: null };
    this.issues.set(pull.number, pull);
    return pull;
  }

  get pulls(): Pull[] {
    return [...this.issues.values()].filter(isPull);
  }

  issue(number: number): Issue {
    return found(this.issues.get(number));
  }

  pull(number: number): Pull {
    const issue = this.issue(number);
    return found(isPull(issue) ? issue : undefined);
  }

  headOf(pull: Pull): string {
    if (pull.state === "open") pull.lastHead = pull.headRepo.tip(pull.head) ?? pull.lastHead;
    return pull.lastHead;
  }

  /** Adds a commit to a pull request, as a push between a yes and its retry would. Returns the new head. */
  moveHead(number: number): string {
    const { head, headRepo } = this.pull(number);
    return headRepo.commit({ branch: head, files: { "later.txt": `${this.nextId()}\n` } });
  }

  comment(issue: Issue, body: string): Comment {
    const id = this.nextId();
    const comment = { id, nodeId: `IC_kwDO${this.id}c${id}`, body };
    issue.comments.push(comment);
    return comment;
  }

  review(pull: Pull, event = "COMMENT", body = ""): Comment {
    const id = this.nextId();
    const review = { id, nodeId: `PRR_kwDO${this.id}c${id}`, body, event };
    pull.reviews.push(review);
    return review;
  }

  /** Returns the merge commit. A squash or a rebase makes one commit with one parent. */
  merge(pull: Pull, { sha, method = "merge" }: { sha?: string; method?: string }): string {
    if (pull.state !== "open") throw new GithubError(405, "Pull Request is not mergeable");
    const head = this.headOf(pull);
    if (sha && sha !== head) {
      throw new GithubError(409, "Head branch was modified. Review and try the merge again.");
    }
    const base = found(this.tip(pull.base));
    const tree = this.git.run(["merge-tree", "--write-tree", base, head]);
    const parents = method === "merge" ? [base, head] : [base];
    pull.mergeCommit = this.git.writeCommit(tree, parents, `${pull.title} (#${pull.number})\n`);
    pull.state = "closed";
    this.git.setRef(`refs/heads/${pull.base}`, pull.mergeCommit);
    return pull.mergeCommit;
  }
}
