export { type Authority, createAuthority } from "./certificates.ts";
export { serviceOf } from "./channel.ts";
export { connectGate, type GateAnswer, type GateCaller, type GateRequest } from "./connect-gate.ts";
export type { Finished, Running, RunOptions, Sandbox } from "./sandbox.ts";
export { type Script, type Scripted, startScripted } from "./scripted.ts";
export { type Passage, startSupervisor, type Supervisor, type SupervisorOptions } from "./supervisor.ts";
export { createGatewayKey, type GatewayKey } from "./tokens.ts";
export { GENERATIONS, type Generation, type Registration } from "./types.ts";
