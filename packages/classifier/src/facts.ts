/** A fact about one GitHub site that the classifier cannot read from the request. */
export type Need = { readonly site: string } & (
  | { readonly type: "repository"; readonly repo: string }
  | { readonly type: "repositoryId"; readonly id: string }
  | { readonly type: "pull"; readonly repo: string; readonly number: number }
  | { readonly type: "node"; readonly id: string }
  /** May our token read commits and trees here? */
  | { readonly type: "contentsAccess"; readonly repo: string }
  /** An API call points `branch` at `to`, or merges `to` into it. `to` is a commit id or a branch's name. */
  | {
      readonly type: "refMove";
      readonly repo: string;
      readonly branch: string;
      readonly to: string;
      readonly merges?: true;
    }
  /** One ref command of the push being classified. `from` is null for a new ref. */
  | {
      readonly type: "push";
      readonly repo: string;
      readonly ref: string;
      readonly from: string | null;
      readonly to: string;
    }
);

export interface Repository {
  /** `owner/name` as GitHub spells it today. */
  readonly repo: string;
  readonly defaultBranch: string;
}

export interface Pull {
  readonly repo: string;
  readonly number: number;
  readonly title: string;
  readonly base: string;
  readonly head: string;
  /** Differs from `repo` for a fork. Null when the fork is gone. */
  readonly headRepo: string | null;
  readonly headCommit: string;
}

export type GithubNode =
  | ({ readonly type: "repository" } & Repository)
  | ({ readonly type: "pull" } & Pull)
  | {
      readonly type: "issue" | "discussion";
      readonly repo: string;
      readonly number: number;
      readonly title: string;
    }
  /** `ref` is qualified: `refs/heads/main`. */
  | { readonly type: "ref"; readonly repo: string; readonly ref: string }
  /** A comment, review, label, user and so on. `number` is that of its issue or pull request. */
  | { readonly type: "other"; readonly repo?: string; readonly number?: number; readonly name?: string };

export interface RefMove {
  /** False when the new tip's `.github` equals that of the old tip, a protected branch or the fork point. */
  readonly changesDotGithub: boolean;
}

export interface PushReport {
  readonly history: "create" | "fast-forward" | "rewrite" | Unknown;
  readonly changesDotGithub: boolean | Unknown;
  /** Subjects of the commits in the pack, newest first. */
  readonly subjects: readonly string[];
  /** Given when there are more commits than `subjects` lists. */
  readonly commitCount?: number;
}

/** We tried and could not tell. `unknown` is our own sentence, fit for a card. */
export interface Unknown {
  readonly unknown: string;
  /** There is no token for the site, or GitHub said that it may not read this. */
  readonly noAccess?: true;
}

export interface Answers {
  readonly repository: Repository;
  readonly repositoryId: Repository;
  readonly pull: Pull;
  readonly node: GithubNode;
  readonly contentsAccess: { readonly readable: true };
  readonly refMove: RefMove;
  readonly push: PushReport;
}

export interface Facts {
  /** Undefined means not looked up yet: the classifier then lists the need. */
  get<N extends Need>(need: N): Answers[N["type"]] | Unknown | undefined;
}
