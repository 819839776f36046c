import type { Rule } from "@oked-openshell/rules";
import type { Address } from "./address.ts";

export interface SelfHosted {
  readonly listen: Address;
  readonly public_url?: string | undefined;
  readonly data_file: string;
  readonly telegram: { readonly bot_token_env: string; readonly api_url?: string | undefined };
}

/** A config file under its own names, with defaults filled in and paths made absolute. */
export interface Settings {
  readonly name: string;
  readonly listen: Address;
  readonly oked: {
    readonly api_url: string;
    readonly api_key_env: string;
    readonly require_receipt: boolean;
    readonly accept_rule_approvals: boolean;
  };
  readonly github: {
    readonly api_url: string;
    readonly read_token_env: string;
    readonly lookup_timeout_ms: number;
    readonly wait_ms: number;
    readonly repositories: readonly string[];
    readonly bot_commands: readonly string[];
    readonly protected_branches: readonly string[];
    readonly default_branches: Readonly<Record<string, string>>;
    readonly enterprise_hosts: readonly string[];
  };
  readonly approval: {
    readonly pending_window_minutes: number;
    readonly grant_valid_minutes: number;
    readonly status_check_timeout_ms: number;
    readonly max_open_per_sandbox: number;
    readonly volatile_headers: readonly string[];
    /** Null keeps the state in memory. */
    readonly state_file: string | null;
    readonly database_url_env?: string | undefined;
  };
  readonly approvers: {
    readonly default: string;
    readonly sandboxes: Readonly<Record<string, string>>;
    readonly groups: Readonly<Record<string, { readonly api_key_env?: string | undefined }>>;
  };
  readonly mcp_endpoints: readonly string[];
  readonly rules: readonly Rule[];
  readonly self_hosted?: SelfHosted | undefined;
  readonly tls?: { readonly cert_file: string; readonly key_file: string } | undefined;
  readonly gateway_auth?:
    | {
        readonly public_key_file: string;
        readonly gateway_id: string;
        readonly audience?: string | undefined;
      }
    | undefined;
  readonly allow_insecure_transport: boolean;
  readonly http_hooks: "auto" | "always" | "never";
  readonly metrics?: { readonly listen: Address } | undefined;
}

export type KeyPath = readonly PropertyKey[];

export interface Config extends Settings {
  /** As the person named it. Undefined when the defaults are in use. */
  readonly file: string | undefined;
  /** The line of a key such as `["rules", 2]`, or of its nearest parent that the file has. */
  lineOf(path: KeyPath): number;
}
