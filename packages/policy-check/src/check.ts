import { checkBinaries } from "./checks/binaries.ts";
import { checkChain } from "./checks/chain.ts";
import { checkExposure } from "./checks/exposure.ts";
import { checkForm } from "./checks/form.ts";
import { checkOverlaps } from "./checks/overlaps.ts";
import { checkRegistration } from "./checks/registration.ts";
import { checkSelection } from "./checks/selection.ts";
import { checkUsability } from "./checks/usability.ts";
import { type Context, createContext } from "./context.ts";
import { type Finding, createFinding, inOrder } from "./findings.ts";
import { DEFAULT_GATE, gateNameAmong } from "./gate.ts";
import { type Gateway, type Registration, addressOf, readGateway } from "./gateway.ts";
import { TooIntricateError } from "./glob.ts";
import { readPolicy, readProfile } from "./policy.ts";
import type { Gate, Setup, Source } from "./types.ts";

const POLICY_CHECKS = [
  checkForm,
  checkSelection,
  checkOverlaps,
  checkChain,
  checkExposure,
  checkBinaries,
  checkUsability,
];

const withoutBom = ({ file, text }: Source): Source => ({ file, text: text.replace(/^\uFEFF/, "") });

function findRegistration({ registrations }: Gateway, gate: Gate): Registration | undefined {
  const name = gateNameAmong(
    registrations.map((entry) => entry.name),
    gate.name,
  );
  return registrations.find((entry) =>
    name ? entry.name === name : addressOf(entry).port === gate.listen.port,
  );
}

/** The gate as the policy must name it and keep clear of it: from its config, and from its registration. */
function describeGate(config: Gate | undefined, entry: Registration | undefined): Gate {
  const gate = config ?? { ...DEFAULT_GATE, ...(entry && { name: entry.name, listen: addressOf(entry) }) };
  return entry
    ? { ...gate, otherAddresses: [...gate.otherAddresses, { ...addressOf(entry), what: "the gate" }] }
    : gate;
}

function* checkPolicy(context: Context): Generator<Finding | undefined> {
  try {
    for (const check of POLICY_CHECKS) yield* check(context);
  } catch (error) {
    if (!(error instanceof TooIntricateError)) throw error;
    const consequence = `The patterns that meet "${error.message}" are too intricate to compare, so the check is incomplete.`;
    yield createFinding("policy_invalid", context.policy.at(), consequence, "Use fewer wildcards.");
  }
}

function* findAll(setup: Setup): Generator<Finding | undefined> {
  const expected = setup.gate ?? DEFAULT_GATE;
  const { value: gateway, findings = [] } = setup.gateway ? readGateway(withoutBom(setup.gateway)) : {};
  yield* findings;
  const entry = gateway && findRegistration(gateway, expected);
  if (entry) yield* checkRegistration(entry, gateway, setup.gate, expected.statusCheckTimeoutMs);
  else if (gateway) {
    const consequence = `No middleware is registered as "${expected.name}", so no policy can send requests to the gate.`;
    const fix = "Add the block that the gate prints at start. If it has another name, check with its config.";
    yield createFinding("gate_not_registered", gateway.at(), consequence, fix);
  }

  const base = setup.policy && readPolicy(withoutBom(setup.policy));
  const profiles = (setup.profiles ?? []).map((profile) => readProfile(withoutBom(profile)));
  for (const reading of [base, ...profiles]) yield* reading?.findings ?? [];
  if (!base?.value) return;
  const policy = {
    ...base.value,
    endpoints: [...base.value.endpoints, ...profiles.flatMap(({ value }) => value ?? [])],
  };

  const gate = describeGate(setup.gate, entry);
  const usedName = gateNameAmong(
    policy.middlewares.map(({ middleware }) => middleware),
    gate.name,
  );
  const ours = policy.middlewares.filter(({ middleware }) => middleware === usedName);
  // With nothing else to go by, the policy's name for the gate is right.
  const name = (setup.gate ?? entry) ? gate.name : (usedName ?? gate.name);
  yield* checkPolicy(
    createContext({ policy, gate: { ...gate, name }, ours, registrations: gateway?.registrations }),
  );
}

/**
 * Finds what would let a write past the gate, or stop the gate from working. A file that cannot be parsed
 * is a finding too. It does no I/O, so it cannot resolve a name or a symlink, or see a provider that it is
 * not given.
 *
 * @example
 * const findings = checkSetup({ policy: { file: "policy.yaml", text } });
 * findings[0]; // { code: "audit_mode", severity: "error", file: "policy.yaml", line: 7, rule: "github", ... }
 */
export function checkSetup(setup: Setup): Finding[] {
  return inOrder([...findAll(setup)].filter((finding) => finding !== undefined));
}
