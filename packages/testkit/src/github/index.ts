export type { SeenRequest } from "./exchange.ts";
export type { Fault } from "./faults.ts";
export type { CommitInput, Issue, Pull, Repository } from "./repository.ts";
export { type FaultOptions, type Github, type GithubOptions, startGithub } from "./server.ts";
