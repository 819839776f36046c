import { isUtf8 } from "node:buffer";
import type { Json } from "@oked-openshell/request";
import type { Effect } from "./types.ts";
import { count, inWords, utf8 } from "./values.ts";

type Preview = Effect["preview"];

export function textPreview(label: string, text: Json | undefined): Preview {
  return typeof text === "string" && text !== "" ? { label, text } : undefined;
}

export function bytesPreview(label: string, bytes: Uint8Array): Preview {
  return isUtf8(bytes) && !bytes.includes(0) ? textPreview(label, utf8(bytes)) : undefined;
}

/**
 * Most writes pass and raise no card, so their text is made only when it is read. All share one getter:
 * V8 would keep a getter of each one's own, and so the file, until a full collection.
 */
class LazyPreview {
  static readonly #TEXT = {
    enumerable: true,
    get(this: LazyPreview): string {
      return (this.#text ??= this.#makeText());
    },
  };
  readonly label: string;
  declare readonly text: string;
  readonly #makeText: () => string;
  #text: string | undefined;

  constructor(label: string, makeText: () => string) {
    this.label = label;
    this.#makeText = makeText;
    Object.defineProperty(this, "text", LazyPreview.#TEXT);
  }
}

export function filePreview(base64: Json | undefined): Preview {
  if (typeof base64 !== "string" || base64 === "") return undefined;
  return new LazyPreview(
    "File content",
    () => bytesPreview("", Buffer.from(base64, "base64"))?.text ?? "(not text)",
  );
}

/** Every file that has content, each under its name, and those in `.github` first. */
export function filesPreview(
  files: readonly (readonly [name: Json | undefined, preview: Preview])[],
): Preview {
  const shown = files.filter(([, preview]) => preview);
  if (files.length === 1 || shown.length === 0) return shown[0]?.[1];
  const isWorkflow = ([name]: (typeof files)[number]): number => Number(/\.github/i.test(inWords(name)));
  return new LazyPreview(`Content of ${count(shown.length, "file")}`, () =>
    shown
      .toSorted((a, b) => isWorkflow(b) - isWorkflow(a))
      .map(([name, preview]) => `--- ${inWords(name)}\n${preview?.text.trimEnd()}`)
      .join("\n"),
  );
}
