import { type Command, Option } from "commander";

const INSTRUCTION_FILES = { claude: "/sandbox/CLAUDE.md", codex: "/sandbox/AGENTS.md" } as const;

export function registerSetupAgent(program: Command): void {
  program
    .command("setup-agent")
    .description("upload oked-wait to a sandbox, and tell its agent how to wait for an approval")
    .argument("<sandbox>", "the sandbox's name")
    .addOption(
      new Option("--agent <name>", "whose instructions to add to")
        .choices(Object.keys(INSTRUCTION_FILES))
        .default("claude"),
    )
    .action(async (sandbox: string, { agent }: { agent: keyof typeof INSTRUCTION_FILES }) => {
      const { setUpAgent } = await import("./setup-agent.ts");
      await setUpAgent(sandbox, INSTRUCTION_FILES[agent]);
    });
}
