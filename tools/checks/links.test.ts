import { existsSync, globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import GithubSlugger from "github-slugger";
import { marked } from "marked";
import { expect, test } from "vitest";

const root = join(import.meta.dirname, "../..");
const pages = globSync("**/*.md", { cwd: root, exclude: ["**/node_modules", "**/dist"] });

function tokensOf(path) {
  const tokens = [];
  void marked.walkTokens(marked.lexer(readFileSync(path, "utf8")), (token) => void tokens.push(token));
  return tokens;
}

const plainText = (token) => token.tokens?.map(plainText).join("") ?? token.text;
const anchors = new Map();

function anchorsOf(path) {
  if (!anchors.has(path)) {
    const slugger = new GithubSlugger();
    const headings = tokensOf(path).filter(({ type }) => type === "heading");
    anchors.set(path, new Set(headings.map((heading) => slugger.slug(plainText(heading)))));
  }
  return anchors.get(path);
}

function resolves(page, href) {
  const [file, anchor] = decodeURI(href).split("#");
  const target = file ? join(dirname(page), file) : page;
  return existsSync(target) && (!anchor || !target.endsWith(".md") || anchorsOf(target).has(anchor));
}

test("a missing file or anchor is noticed", () => {
  const page = join(root, "docs/configuration.md");
  const hrefs = ["#keys", "configuration.md#self_hosted", "#no-such-heading", "no-such-page.md"];
  expect(hrefs.map((href) => resolves(page, href))).toEqual([true, true, false, false]);
});

test.each(pages)("the relative links in %s resolve", (name) => {
  const page = join(root, name);
  const hrefs = tokensOf(page).flatMap(({ href }) => (href && !URL.canParse(href) ? [href] : []));
  expect(hrefs.filter((href) => !resolves(page, href))).toEqual([]);
});
