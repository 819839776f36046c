export { type CliResult, createHome, runCli, spawnCli } from "./command.ts";
export { type LogLine, type ServerOptions, startServer, type TestServer } from "./server.ts";
