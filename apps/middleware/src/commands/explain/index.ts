import { type Command, Option } from "commander";
import { collect, CONFIG_OPTION, type ConfigOption } from "../options.ts";
import type { CurlFlags, DataFlag } from "./curl.ts";

export interface ExplainFlags extends CurlFlags, ConfigOption {
  readonly defaultBranch?: string;
  readonly url?: readonly string[];
  readonly cases?: string;
  readonly json?: boolean;
}

const DATA_FLAGS = ["data-raw", "data-binary", "data-ascii", "data-urlencode", "form-string"] as const;

/** These change how curl connects or prints, or a header that the gate never sees or binds. */
const IGNORED_FLAGS = `
  -s --silent; -S --show-error; -L --location; -f --fail; --fail-with-body; -v --verbose; -i --include;
  -k --insecure; -g --globoff; -N --no-buffer; -O --remote-name; -n --netrc; -# --progress-bar;
  -4 --ipv4; -6 --ipv6; --compressed; --no-progress-meter; --http1.1; --http2; --location-trusted;
  -o --output <file>; -w --write-out <format>; -D --dump-header <file>; -m --max-time <seconds>;
  --connect-timeout <seconds>; --retry <count>; --retry-delay <seconds>; -x --proxy <url>; --cacert <file>;
  -u --user <login>; --oauth2-bearer <token>; -A --user-agent <name>; -b --cookie <data>; -c --cookie-jar <file>`;

const EXAMPLES = `
Nothing is sent. Flags such as -sSLf, -o and -u are accepted and ignored.

Examples:
  oked-openshell explain -X PUT https://api.github.com/repos/acme/web/pulls/42/merge
  oked-openshell explain https://api.github.com/repos/acme/web/issues/1/comments -d '{"body":"/deploy"}'
  oked-openshell explain --config oked-openshell.yaml --cases cases.jsonl`;

export function registerExplain(program: Command): void {
  // curl joins the pieces of a body in the order given, whichever flag gave them.
  const pieces: DataFlag[] = [];
  const piece = (flag: DataFlag["flag"]) => (value: string) => void pieces.push({ flag, value });

  const command = program
    .command("explain")
    .description("show what the gate would do with a request, written in curl's flags")
    .argument("[url...]", "the request's URL")
    .usage("[options] URL")
    .option(...CONFIG_OPTION)
    .option("--default-branch <name>", "the repository's default branch (default: the config's, else main)")
    .option("--cases <file>", "check a file of requests with expected tiers; exit 1 on a miss")
    .option("--json", "print JSON (unlike curl's --json, it takes no body)")
    .option("-X, --request <method>", "the method")
    .option("-H, --header <header>", "a header, as 'Name: value'", collect)
    .option(
      "-d, --data <data>",
      "the body, or @file, or @- for stdin; also --data-raw, -binary, -urlencode",
      piece("data"),
    )
    .option("-F, --form <name=value>", "a multipart field, or name=@file", piece("form"))
    .option("-T, --upload-file <file>", "PUT a file")
    .option("-G, --get", "send the data as the query")
    .option("-I, --head", "use the method HEAD")
    .option("--url <url>", "the URL, as an option", collect)
    .addHelpText("after", EXAMPLES)
    .action(async (words: string[], flags: ExplainFlags) => {
      const { explain } = await import("./run.ts");
      await explain(words, { ...flags, pieces });
    });
  for (const flag of DATA_FLAGS)
    command.addOption(new Option(`--${flag} <data>`).argParser(piece(flag)).hideHelp());
  for (const flags of IGNORED_FLAGS.split(";")) command.addOption(new Option(flags.trim()).hideHelp());
}
