import { badRequest, type Refusal } from "./refusal.ts";

const TAGS = new Set("b strong i em u ins s strike del a code pre blockquote tg-spoiler".split(" "));
const VERBATIM_TAGS = new Set(["code", "pre"]);
const NAMED: Readonly<Record<string, string>> = { lt: "<", gt: ">", amp: "&", quot: '"' };
const TOKEN = /<(\/?)([a-z-]+)(?:\s[^<>]*)?>|&(#\d+|#x[\da-f]+|[a-z]+);|[^<>&]+|[<>&]/gi;
const AUTO_LINK = /(?<![\w/])[/@]\w+|\b[a-z]+:\/\/\S+|\b[\w-]+\.[a-z]{2,}\b/gi;

export interface Parsed {
  readonly text: string;
  readonly entities: number;
  readonly autoLinks: string[];
}

export function parsePlain(text: string): Parsed {
  return { text, entities: 0, autoLinks: text.match(AUTO_LINK) ?? [] };
}

/** Holds a message to the documented rules, of which Telegram itself forgives a few, such as a bare `>`. */
export function parseHtml(html: string): Parsed {
  const open: string[] = [];
  let text = "";
  let linkable = "";
  let entities = 0;

  for (const [token, closing, tagName, entity] of html.matchAll(TOKEN)) {
    const verbatim = open.some((tag) => VERBATIM_TAGS.has(tag));
    const tag = tagName?.toLowerCase();
    if (tag === undefined) {
      if (/^[<>&]$/.test(token)) throw unparsable(`"${token}" must be escaped`);
      const piece = entity === undefined ? token : decodeEntity(entity);
      text += piece;
      linkable += verbatim || open.includes("a") ? " " : piece;
    } else if (closing) {
      if (open.pop() !== tag) throw unparsable(`unmatched end tag "${tag}"`);
    } else {
      if (!TAGS.has(tag)) throw unparsable(`unsupported start tag "${tag}"`);
      if (verbatim && !(tag === "code" && open.at(-1) === "pre")) throw unparsable(`"${tag}" is inside code`);
      open.push(tag);
      entities++;
    }
  }
  if (open.length > 0) throw unparsable(`can't find end tag corresponding to start tag "${open.at(-1)}"`);
  return { ...parsePlain(linkable), text, entities };
}

function decodeEntity(entity: string): string {
  const code = Number(entity.replace("#", "0"));
  const decoded = code > 0 && code <= 0x10ffff ? String.fromCodePoint(code) : NAMED[entity];
  if (typeof decoded !== "string") throw unparsable(`unsupported entity "&${entity};"`);
  return decoded;
}

function unparsable(reason: string): Refusal {
  return badRequest(`can't parse entities: ${reason}`);
}
