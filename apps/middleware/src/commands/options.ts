// Options that several commands share.
export { collect, CONFIG_OPTION, type ConfigOption } from "./approver/index.ts";
