import { Failure } from "./failure.ts";

const REPO = /^[\w-][\w.-]{0,99}\/(?!\.\.?$)[\w.-]{1,100}$/;
const MAX_REF_LENGTH = 255;
/** What git-check-ref-format forbids. It covers `.` and `..` segments, which would leave the URL's path. */
const BAD_REF = /[^!-~\u0080-\u{10ffff}]|[~^:?*[\\]|\.\.|@\{|(?:^|\/)(?:[./]|$)|\.lock(?:\/|$)|\.$/u;

function checked(name: string, isValid: boolean, what: string): string {
  if (!isValid) throw new Failure(`The request does not hold a valid ${what}.`, { local: true });
  return name;
}

export function repoPath(repo: string): string {
  return `/repos/${checked(repo, REPO.test(repo), "repository name")}`;
}

export function numberSegment(number: string | number): string {
  return checked(String(number), /^\d{1,16}$/.test(String(number)), "number");
}

export function refSegments(ref: string): string {
  const isValid = ref.length <= MAX_REF_LENGTH && ref.isWellFormed() && !BAD_REF.test(ref);
  return checked(ref, isValid, "branch name").split("/").map(encodeURIComponent).join("/");
}

export function isObjectId(id: string): boolean {
  return /^[\da-f]{40}$/i.test(id);
}

export function objectId(id: string): string {
  return checked(id, isObjectId(id), "SHA-1 commit id").toLowerCase();
}

export function nodeId(id: string): string {
  return checked(id, /^[\w+/=-]{1,512}$/.test(id), "node id");
}
