import { existsSync } from "node:fs";
import * as z from "zod";
import { UsageError } from "../errors.ts";
import { readEnvFile } from "./env-file.ts";
import { readText, resolvePath } from "./files.ts";
import { OKED_API_URL } from "./schema.ts";
import type { Settings } from "./types.ts";
import { text, webUrl } from "./values.ts";

export interface Secrets {
  /** The file of `NAME=value` lines. The default one need not exist. */
  readonly file: string;
  /** Undefined when the variable is unset or blank in both places. */
  get(variable: string): string | undefined;
}

/** A variable's name for a message. One that is not in capitals may be a pasted secret. */
function nameOf(variable: string, key: string): string {
  return /^[A-Z][A-Z\d_]*$/.test(variable) ? variable : `the variable that ${key} names`;
}

/** Where to put a secret, as words that can follow "set". */
export function placeOf(secrets: Secrets, variable: string, key: string): string {
  return `${nameOf(variable, key)} in the environment or in ${secrets.file}`;
}

/** Secrets from the environment, then from `$OKED_OPENSHELL_ENV` or `~/.config/oked-openshell/env`. */
export function loadSecrets(env: NodeJS.ProcessEnv = process.env): Secrets {
  const named = env["OKED_OPENSHELL_ENV"];
  const file = resolvePath(named || "~/.config/oked-openshell/env");
  const saved = named || existsSync(file) ? readEnvFile(file) : undefined;
  return {
    file,
    get(variable) {
      const value = env[variable]?.trim() || saved?.(variable)?.trim() || undefined;
      // Such a value cannot go in a header, and the error that said so would quote it.
      if (value && /[^!-~]|^["']/.test(value)) {
        const name = nameOf(variable, "the config");
        throw new UsageError(
          `The value of ${name} has a space, a stray quote or a character that is not ASCII.`,
        );
      }
      return value;
    },
  };
}

const pairingSchema = z.object({ apiKey: text, backendUrl: webUrl.default(OKED_API_URL) });

/** What `oked init --key-only` saved. The file is another program's, so a fault in it means no key. */
function readPairing(): z.output<typeof pairingSchema> | undefined {
  try {
    return pairingSchema.parse(JSON.parse(readText(resolvePath("~/.oked/config.json"), "OKed's file")));
  } catch {
    return undefined;
  }
}

/** An approver group's key for the service at `oked.api_url`. Throws `UsageError` when there is none. */
export function apiKeyOf({ oked, approvers }: Settings, group: string, secrets: Secrets): string {
  const own = approvers.groups[group]?.api_key_env;
  const variable = own ?? oked.api_key_env;
  const key = secrets.get(variable);
  if (key) return key;

  // A group with a variable of its own has other approvers than the person who paired this machine.
  const pairing = variable === oked.api_key_env ? readPairing() : undefined;
  if (pairing?.backendUrl === oked.api_url) return pairing.apiKey;

  const place = placeOf(
    secrets,
    variable,
    own ? `approvers.groups.${group}.api_key_env` : "oked.api_key_env",
  );
  const aside = pairing ? ` (the key in ~/.oked/config.json is only for ${pairing.backendUrl})` : "";
  throw new UsageError(`Approver group "${group}" has no API key${aside}: set ${place}.`);
}

/** PostgreSQL's URL, when the config asks for one. Throws `UsageError` when it is missing or is no URL. */
export function databaseUrlOf({ approval }: Settings, secrets: Secrets): string | undefined {
  const variable = approval.database_url_env;
  if (variable === undefined) return undefined;
  const url = secrets.get(variable);
  const place = placeOf(secrets, variable, "approval.database_url_env");
  if (!url || !/^postgres(?:ql)?:\/\//i.test(url))
    throw new UsageError(`The database has no postgres:// URL: set ${place}.`);
  // pg also takes a user with no host, for a Unix socket.
  if (!url.includes("#") && URL.canParse(url.replace("@/", "@socket/"))) return url;
  throw new UsageError(
    `The database's URL is malformed (in a password, write # / ? as %23 %2F %3F): set ${place}.`,
  );
}
