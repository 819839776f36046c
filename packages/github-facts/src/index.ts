export { createGithubFacts } from "./github-facts.ts";
export type { GithubFacts, GithubFactsOptions, Inquiry, LookupEvent } from "./types.ts";
