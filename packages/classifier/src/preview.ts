import { isUtf8 } from "node:buffer";
import type { Json } from "@oked-openshell/request";
import type { Effect } from "./types.ts";
import { utf8 } from "./values.ts";

type Preview = Effect["preview"];

export function textPreview(label: string, text: Json | undefined): Preview {
  return typeof text === "string" && text !== "" ? { label, text } : undefined;
}

export function bytesPreview(label: string, bytes: Uint8Array): Preview {
  return isUtf8(bytes) && !bytes.includes(0) ? textPreview(label, utf8(bytes)) : undefined;
}

/** Most writes pass and raise no card, so a file is decoded only when its text is read. */
export function filePreview(base64: Json | undefined): Preview {
  if (typeof base64 !== "string" || base64 === "") return undefined;
  let text: string | undefined;
  return {
    label: "File content",
    get text() {
      return (text ??= bytesPreview("", Buffer.from(base64, "base64"))?.text ?? "(not text)");
    },
  };
}
