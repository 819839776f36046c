import { UsageError } from "../../errors.ts";
import { approverCommand } from "../../serve/sign-in-advice.ts";
import { defaultGroup, noteNewGroups, printTable, withAdmin } from "./admin.ts";
import type { ConfigOption } from "./index.ts";

interface IssueOptions extends ConfigOption {
  readonly group?: string;
  readonly label?: string;
}

export function issue(options: IssueOptions): Promise<void> {
  return withAdmin({ ...options, mayCreate: true }, (admin, config) => {
    const wanted = options.group ?? defaultGroup(admin, config);
    noteNewGroups([wanted], admin, config);
    const { id, group, secret } = admin.apiKeys.issue(wanted, options.label);
    console.error(`Issued ${id}, for ${group}. The key is shown only this once:`);
    console.log(secret);
  });
}

export function list(options: ConfigOption): Promise<void> {
  return withAdmin(options, ({ apiKeys }) => {
    const rows = apiKeys
      .list()
      .map(({ id, group, createdAt, label }) => [id, group, new Date(createdAt).toISOString(), label]);
    printTable([["ID", "GROUP", "ISSUED", "LABEL"], ...rows]);
  });
}

export function revoke(id: string, options: ConfigOption): Promise<void> {
  return withAdmin(options, ({ apiKeys }, config) => {
    // The argument is not quoted, since it may be the secret itself.
    if (!apiKeys.revoke(id))
      throw new UsageError(`No key has that id. To see them: ${approverCommand("keys list", config)}`);
    console.error(`Revoked ${id}.`);
  });
}
