// A secret goes to stdout by itself, so that a script can take it. Words for the operator go to stderr.
import { LIMITS, OWNER, type Person } from "@oked-openshell/approver";
import { approverCommand } from "../../serve/sign-in-advice.ts";
import { defaultGroup, noteNewGroups, printTable, withAdmin } from "./admin.ts";
import type { ConfigOption } from "./index.ts";

interface AddOptions extends ConfigOption {
  readonly group?: readonly string[];
  readonly allGroups?: boolean;
}

const groupsOf = ({ groups }: Person): string => groups?.join(", ") ?? "every group";
const worksOnce = (ms: number): string => `works once, within ${ms / 60_000} minutes`;

export function add(name: string, options: AddOptions): Promise<void> {
  return withAdmin({ ...options, mayCreate: true }, (admin, config) => {
    const groups = options.allGroups ? null : (options.group ?? [defaultGroup(admin, config)]);
    noteNewGroups(groups ?? [], admin, config);
    const person = admin.addPerson(name, groups);
    if (person.name !== OWNER && admin.people().some((other) => other.name === OWNER && !other.groups)) {
      console.error(
        `"${OWNER}" still decides for every group. To end that: ${approverCommand(`people remove ${OWNER}`, config)}`,
      );
    }
    console.error(
      `Added ${person.name}, for ${groupsOf(person)}. Their sign-in link ${worksOnce(LIMITS.signInLinkMs)}:`,
    );
    console.log(admin.signInLink(person.name));
  });
}

export function list(options: ConfigOption): Promise<void> {
  return withAdmin(options, (admin) => {
    printTable([["NAME", "GROUPS"], ...admin.people().map((person) => [person.name, groupsOf(person)])]);
  });
}

export function remove(name: string, options: ConfigOption): Promise<void> {
  return withAdmin(options, (admin) => {
    console.error(`Removed ${admin.removePerson(name).name}, who is now signed out everywhere.`);
  });
}

export function link(name: string | undefined, options: ConfigOption): Promise<void> {
  return withAdmin(options, (admin) => {
    const url = admin.signInLink(name);
    console.error(`This sign-in link ${worksOnce(LIMITS.signInLinkMs)}:`);
    console.log(url);
  });
}

export function telegramCode(name: string | undefined, options: ConfigOption): Promise<void> {
  return withAdmin(options, (admin) => {
    const code = admin.linkCode(name);
    console.error(`Send this code to the bot in a private chat. It ${worksOnce(LIMITS.linkCodeMs)}:`);
    console.log(code);
  });
}
