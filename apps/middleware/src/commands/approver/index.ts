import type { Command } from "commander";
import { UsageError } from "../../errors.ts";

export interface ConfigOption {
  readonly config?: string | undefined;
}

export const CONFIG_OPTION = [
  "--config <file>",
  "config file; else $OKED_OPENSHELL_CONFIG, ./oked-openshell.yaml or the defaults",
] as const;

export const collect = (value: string, earlier: readonly string[] = []): string[] => [...earlier, value];

const people = (): Promise<typeof import("./people.ts")> => import("./people.ts");
const keys = (): Promise<typeof import("./keys.ts")> => import("./keys.ts");

function registerPeople(approver: Command): void {
  const group = approver.command("people").description("add, list and remove the people who decide");
  const add: Command = group
    .command("add <name>")
    .description("add a person, and print their sign-in link")
    .option(
      "--group <name>",
      "a group whose cards they decide; repeat it for more (default: approvers.default)",
      collect,
    )
    .addOption(group.createOption("--all-groups", "every group, later ones too").conflicts("group"))
    .action(async (name: string) => (await people()).add(name, add.optsWithGlobals()));
  group
    .command("list")
    .description("list people and their groups")
    .action(async () => (await people()).list(approver.opts()));
  group
    .command("remove <name>")
    .description("remove a person, and sign them out everywhere")
    .action(async (name: string) => (await people()).remove(name, approver.opts()));

  approver
    .command("link [name]")
    .description("print a one-time sign-in link; a lone user needs no name")
    .action(async (name?: string) => (await people()).link(name, approver.opts()));
  approver
    .command("telegram-code [name]")
    .description("print a one-time code that links a Telegram account")
    .action(async (name?: string) => (await people()).telegramCode(name, approver.opts()));
}

function registerKeys(approver: Command): void {
  const group = approver
    .command("keys")
    .description("issue, list and revoke the API keys that gates ask with");
  const issue: Command = group
    .command("issue")
    .description("print a new key, once")
    .option("--group <name>", "the group that decides its requests (default: approvers.default)")
    .option("--label <text>", "a note of where the key is used")
    .action(async () => (await keys()).issue(issue.optsWithGlobals()));
  group
    .command("list")
    .description("list keys, without their secrets")
    .action(async () => (await keys()).list(approver.opts()));
  group
    .command("revoke <id>")
    .description("revoke a key, by the id that the list shows")
    .action(async (id: string) => (await keys()).revoke(id, approver.opts()));
}

export function registerApprover(program: Command): void {
  const approver = program
    .command("approver")
    .description("run the built-in approver alone, or manage its people and keys")
    .option(...CONFIG_OPTION)
    // So that --config may come before or after a subcommand.
    .enablePositionalOptions(false)
    .configureHelp({ showGlobalOptions: true });
  registerPeople(approver);
  registerKeys(approver);
  // Last, or the subcommands would take excess arguments too.
  approver.allowExcessArguments().action(async (options: ConfigOption) => {
    const [word] = approver.args;
    if (word)
      throw new UsageError(
        `"approver ${word}" is not a command. "approver --help" lists them, and a config file follows --config.`,
      );
    await (await import("./serve.ts")).serve(options);
  });
}
