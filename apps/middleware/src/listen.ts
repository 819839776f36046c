import { once } from "node:events";
import type { AddressInfo, Server } from "node:net";
import { type Address, formatAddress } from "./config/address.ts";
import { causeOf, CommandError } from "./errors.ts";

/** The sentence for a port that cannot be had. `key` is the setting that chose it. */
export function cannotListen(address: Address, key: string, error: unknown): CommandError {
  return new CommandError(`Cannot listen on ${formatAddress(address)} (${key}): ${causeOf(error)}.`);
}

/** Resolves with the address that was bound, whose port is never 0. */
export async function listen(server: Server, address: Address, key: string): Promise<Address> {
  await once(server.listen(address.port, address.host), "listening").catch((error: unknown) => {
    throw cannotListen(address, key, error);
  });
  // Out of file descriptors, one accept fails. That is no reason to stop serving the others.
  server.on("error", (error) => console.error(`A connection was not accepted: ${error.message}`));
  return { host: address.host, port: (server.address() as AddressInfo).port };
}
