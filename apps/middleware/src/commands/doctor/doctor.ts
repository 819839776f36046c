import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { checkSetup, inOrder, type Source } from "@oked-openshell/policy-check";
import { findConfigFile, readText, resolvePath } from "../../config/index.ts";
import { UsageError } from "../../errors.ts";
import { FILES } from "../init/templates.ts";
import { checkConfig, gateOf, readConfig } from "./config.ts";
import { tryCredentials } from "./credentials.ts";
import { formatReport, type Report, toJson } from "./report.ts";
import { readSandboxPolicy } from "./sandbox.ts";

export interface DoctorOptions {
  readonly policy?: string;
  readonly sandbox?: string;
  readonly gateway?: string;
  readonly config?: string;
  readonly profile?: readonly string[];
  readonly json?: boolean;
}

/** A clean report would otherwise read as "the sandbox is gated". */
const NO_POLICY =
  "No policy was checked, and the gate sees only what a policy sends it: add --sandbox or --policy.";

function read(file: string, what: string): Source {
  return { file, text: readText(resolvePath(file), what) };
}

/** With nothing named, the config that `serve` would use. */
function configFileOf({ policy, sandbox, gateway, config }: DoctorOptions): string | undefined {
  if ((policy ?? sandbox ?? gateway ?? config) !== undefined) return config;
  const file = findConfigFile();
  if (file) return file;
  throw new UsageError("There is nothing to check. Give --policy, --sandbox, --gateway or --config.");
}

function profileFilesOf({ policy, profile }: DoctorOptions): readonly string[] {
  if (policy === undefined) {
    if (profile)
      throw new UsageError("--profile needs --policy. A sandbox's policy has its providers' rules already.");
    return [];
  }
  return profile ?? [join(dirname(policy), FILES.profile)].filter((file) => existsSync(resolvePath(file)));
}

async function examine(options: DoctorOptions): Promise<Report> {
  const profiles = profileFilesOf(options).map((file) => read(file, "the provider profile"));
  const configFile = configFileOf(options);
  const policy = options.policy === undefined ? undefined : read(options.policy, "the policy");
  const gateway = options.gateway === undefined ? undefined : read(options.gateway, "the gateway's file");
  const { config, faults = [] } = configFile === undefined ? {} : readConfig(configFile);
  const effective = options.sandbox === undefined ? undefined : await readSandboxPolicy(options.sandbox);

  const gate = config && gateOf(config);
  const tried = config && (await tryCredentials(config));
  const findings = inOrder([
    ...faults,
    ...checkSetup({ policy, profiles, gateway, gate }),
    ...(effective ? checkSetup({ policy: effective, gateway, gate }) : []),
    ...(config ? checkConfig(config) : []),
    ...(tried?.findings ?? []),
  ]);
  const files = [policy, ...profiles, effective, gateway].flatMap((source) => source?.file ?? []);
  const notes = [...(tried?.notes ?? []), ...((policy ?? effective) ? [] : [NO_POLICY])];
  return { findings, checked: configFile ? [...files, configFile] : files, notes };
}

/** Prints the findings, and returns the exit status. */
export async function doctor(options: DoctorOptions): Promise<number> {
  const report = await examine(options);
  console.log(options.json ? toJson(report) : formatReport(report));
  return report.findings.some(({ severity }) => severity === "error") ? 1 : 0;
}
