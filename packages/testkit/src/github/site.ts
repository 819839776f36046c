import { join } from "node:path";
import { found } from "./errors.ts";
import { Git } from "./git.ts";
import { Repository } from "./repository.ts";

const FIRST_REPOSITORY_ID = 1001;

/** All the repositories. A name that one used to have still leads to it. */
export class Site {
  readonly repositories: Repository[] = [];
  readonly #byName = new Map<string, Repository>();
  readonly #dir: string;

  constructor(dir: string) {
    this.#dir = dir;
  }

  byName(name: string): Repository | undefined {
    return this.#byName.get(name.toLowerCase());
  }

  byId(id: number): Repository | undefined {
    return this.repositories[id - FIRST_REPOSITORY_ID];
  }

  #add(name: string, parent?: Repository): Repository {
    const id = FIRST_REPOSITORY_ID + this.repositories.length;
    const repo = new Repository(id, name, new Git(join(this.#dir, `${id}.git`), parent?.git), parent);
    this.repositories.push(repo);
    this.#byName.set(name.toLowerCase(), repo);
    return repo;
  }

  create(name: string, defaultBranch = "main"): Repository {
    const repo = this.#add(name);
    const files = { "README.md": `# ${name}\n`, ".github/workflows/ci.yml": "name: CI\non: push\n" };
    repo.commit({ branch: defaultBranch, files, message: "Start the project" });
    repo.setDefaultBranch(defaultBranch);
    return repo;
  }

  fork(parent: Repository, name: string): Repository {
    const repo = this.#add(name, parent);
    for (const ref of parent.git.refs("refs/heads/")) repo.git.setRef(ref, found(parent.git.ref(ref)));
    repo.setDefaultBranch(parent.defaultBranch);
    return repo;
  }

  rename(repo: Repository, name: string): void {
    repo.name = name;
    this.#byName.set(name.toLowerCase(), repo);
  }

  /** The repository of a pull request's `head`, which is `branch` or `owner:branch`. */
  headOf(repo: Repository, label: string): { headRepo: Repository; head: string } {
    const [head = "", owner = repo.owner] = label.split(":").reverse();
    const network = [repo, ...this.repositories.filter((other) => other.parent === repo)];
    const headRepo = network.find((candidate) => candidate.owner === owner);
    return { head, headRepo: found(headRepo, "Validation Failed: head is invalid", 422) };
  }
}
