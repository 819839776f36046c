export { type Address, formatAddress, isLoopback } from "./address.ts";
export { ConfigError } from "./faults.ts";
export { readText, resolvePath } from "./files.ts";
export { audienceOf, gatewayBlock, MAX_PAYLOAD_BYTES } from "./gateway-block.ts";
export { findConfigFile, loadConfig, parseConfig } from "./load.ts";
export {
  approverOptions,
  classifyOptions,
  createGroupOf,
  gateSettings,
  githubOptions,
  groupNames,
} from "./options.ts";
export { selfHostedOf } from "./schema.ts";
export { apiKeyOf, databaseUrlOf, loadSecrets, placeOf, type Secrets } from "./secrets.ts";
export type { Config, Settings } from "./types.ts";
