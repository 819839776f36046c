import { createApi } from "./api.ts";
import { createFinder } from "./finder.ts";
import { createKeyRing } from "./key-ring.ts";
import { createTransport } from "./transport.ts";
import type { OkedClient, OkedClientOptions } from "./types.ts";
import { createVerifier } from "./verifier.ts";

/**
 * A client for one API key at OKed, or at any service with its API. It connects at the first call.
 * An answer is not checked until it is given to `verify`.
 *
 * @example
 * const client = createOkedClient({ apiUrl: "https://api.oked.ai", apiKey, client: "my-tool/1.0.0" });
 * const answer = await client.ask(request, { holdMs: 12 * 60_000 });
 */
export function createOkedClient(options: OkedClientOptions): OkedClient {
  const service = new URL(options.apiUrl);
  const transport = createTransport(service);
  const api = createApi(transport, options);
  return {
    ask: (request, holdOptions) => api.ask(request, holdOptions),
    find: createFinder(api),
    status: (approvalId, callOptions) => api.status(approvalId, callOptions),
    verify: createVerifier(createKeyRing(service, () => api.keys())),
    async checkKey(callOptions) {
      await api.pending(callOptions?.signal);
    },
    close: () => transport.close(),
  };
}
