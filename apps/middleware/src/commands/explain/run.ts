import { toRawRequest } from "@oked-openshell/classifier";
import { loadConfig } from "../../config/index.ts";
import { UsageError } from "../../errors.ts";
import { checkCases } from "./cases.ts";
import { fromCurl } from "./curl.ts";
import type { ExplainFlags } from "./index.ts";
import { createJudge, type Judge } from "./judge.ts";
import { formatReport, toReport } from "./report.ts";

export async function explain(words: readonly string[], flags: ExplainFlags): Promise<void> {
  // A whole curl command may be pasted, its first word too.
  const urls = [...(words[0] === "curl" ? words.slice(1) : words), ...(flags.url ?? [])];
  const config = loadConfig(flags.config);
  const judge = createJudge(config, flags.defaultBranch?.trim());
  if (flags.cases !== undefined) {
    if (urls.length > 0) throw new UsageError("Give either a URL or --cases, not both.");
    return printCases(flags.cases, judge, flags);
  }
  const request = toRawRequest(await fromCurl(onlyUrl(urls, flags), flags));
  const report = toReport(judge(request), config.approval.volatile_headers);
  console.log(flags.json ? JSON.stringify(report, null, 2) : formatReport(report));
}

function onlyUrl(words: readonly string[], { json }: ExplainFlags): string {
  const [url, ...others] = words;
  if (json && words.some((word) => /^\s*[@[{]/.test(word))) {
    throw new UsageError("Here --json chooses the output, and takes no body. Give the body with -d.");
  }
  if (url === undefined) throw new UsageError("Give the URL of a request, or --cases FILE.");
  if (others.length > 0) throw new UsageError("Give one URL. The method goes after -X, and a body after -d.");
  return url;
}

function printCases(file: string, judge: Judge, { json }: ExplainFlags): void {
  const cases = checkCases(file, judge);
  const missed = cases.filter(({ misses }) => misses.length > 0);
  const lines = missed.flatMap(({ line, name, misses }) =>
    misses.map((miss) => `${file}:${line}: ${name}: ${miss}`),
  );
  const total = `${cases.length - missed.length} of ${cases.length} cases hold.`;
  console.log(
    json
      ? JSON.stringify({ total: cases.length, missed: missed.length, cases }, null, 2)
      : [...lines, total].join("\n"),
  );
  if (missed.length > 0) process.exitCode = 1;
}
