export type Json = string | number | boolean | null | readonly Json[] | JsonObject;
export interface JsonObject {
  readonly [key: string]: Json;
}

export interface Header {
  readonly name: string;
  readonly value: string;
}

/** A request line and its headers. `path` is still percent-encoded, and `query` has no `?`. */
export interface RequestHead {
  readonly method: string;
  readonly scheme: string;
  readonly host: string;
  readonly port: number;
  readonly path: string;
  readonly query: string;
  readonly headers: readonly Header[];
}

/** A body of which only the start is in memory, because it is long or still arriving. */
export interface PartialBody {
  readonly start: Uint8Array;
  /** Known once the last byte has arrived. `digest` is the request's `bodyDigest`. */
  readonly whole?: { readonly size: number; readonly digest: string };
}

/** `"unseen"` is a body that exists but is not shown to us. */
export type RawBody = Uint8Array | PartialBody | "unseen";

export interface RawRequest extends RequestHead {
  readonly body: RawBody;
}

export interface RequestOptions {
  /** GitHub Enterprise Server hosts. `*.ghe.com` is always known. */
  readonly enterpriseHosts?: readonly string[];
  /** `host/path` of MCP servers that do not live at `/mcp`. */
  readonly mcpEndpoints?: readonly string[];
}

/**
 * Chosen by host and path alone, never by a header or the body.
 * `site` names one GitHub installation: `github.com`, `SUB.ghe.com` or an Enterprise Server's host.
 */
export type Route =
  /** `apiPath` is the path without an `/api/v3` or `/api/uploads` prefix, still encoded. */
  | { readonly protocol: "github-rest"; readonly site: string; readonly apiPath: string }
  | { readonly protocol: "github-graphql"; readonly site: string }
  | { readonly protocol: "git"; readonly site: string; readonly repo: string; readonly service: GitService }
  /** Any other path on a GitHub site's web host. */
  | { readonly protocol: "github-web"; readonly site: string }
  /** `official` is GitHub's own MCP server. */
  | { readonly protocol: "mcp"; readonly official: boolean }
  | { readonly protocol: "http" };

export type GitService = "info-refs" | "upload-pack" | "receive-pack" | "lfs";

/** One root field, with fragments followed and variables and their defaults filled in. */
export interface GraphqlField {
  readonly name: string;
  readonly args: JsonObject;
}

export interface GraphqlOperation {
  readonly type: "query" | "mutation" | "subscription";
  /** Root fields in the order in which the server runs them. */
  readonly fields: readonly GraphqlField[];
  readonly variables: JsonObject;
}

/** `from` is null for a new ref, and `to` for a delete. */
export interface RefCommand {
  readonly ref: string;
  readonly from: string | null;
  readonly to: string | null;
}

export interface Part {
  readonly name: string;
  readonly filename: string | undefined;
  readonly data: Uint8Array;
}

export type Content =
  | { readonly type: "empty" }
  | { readonly type: "json"; readonly value: Json }
  | { readonly type: "form"; readonly value: JsonObject }
  | { readonly type: "multipart"; readonly parts: readonly Part[] }
  /** The operations that would run: one, or several for a batch or an unclear choice. */
  | { readonly type: "graphql"; readonly operations: readonly GraphqlOperation[] }
  /** JSON-RPC messages: one, or several for a batch. */
  | { readonly type: "mcp"; readonly messages: readonly JsonObject[] }
  /** No commands is git's probe. `pack` may be empty, or only the start of a long pack. */
  | {
      readonly type: "push";
      readonly commands: readonly RefCommand[];
      readonly options: readonly string[];
      readonly pack: Uint8Array;
    }
  /** A file or plain text. `start` is all of it, unless the body is partial. */
  | { readonly type: "bytes"; readonly start: Uint8Array; readonly size: number | undefined }
  /** Malformed for its protocol, or past a limit. `reason` is our own sentence, fit for a card. */
  | { readonly type: "unreadable"; readonly reason: string }
  | { readonly type: "unseen" };

/** Host and header names are lower case, and the host has no trailing dot. The method is as sent. */
export interface CanonicalRequest extends RawRequest {
  readonly route: Route;
  /** The query, decoded. A repeated name holds a list. */
  readonly params: JsonObject;
  readonly content: Content;
  /** Why a server could read this request in another way than we did, in our own sentences. */
  readonly ambiguities: readonly string[];
  /** The methods that an override header or `_method` asks for, in upper case. */
  readonly methodOverrides: readonly string[];
  /** A credential placeholder stands in a GitHub path or query. */
  readonly hasPlaceholder: boolean;
  /** Hex SHA-256 of the body, or `kind:hex` of its stable form. Undefined while it cannot be known. */
  readonly bodyDigest: string | undefined;
}

export interface RequestIdentity {
  /** Names the request in logs, and is the receipt's nonce. */
  readonly requestHash: string;
  /** Digest of the scheme, the port and the headers that are not volatile. */
  readonly binding: string;
}
