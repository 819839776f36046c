const ENTITIES: Readonly<Record<string, string>> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

/** Text in which Telegram finds no address, command, mention or phone number to make tappable. */
const PROSE = /^(?:[a-z\n ,;:'"()_-]|\d(?![\d ()-]{6})|#(?=\d)|(?<=[a-z\d])\/|\.(?=\s|$))*$/i;

export function escapeHtml(text: string): string {
  return text.replace(/[&<>"]/g, (char) => ENTITIES[char] ?? char);
}

/** Another's text. Telegram links nothing inside code, so whatever it might link is set as code. */
export function inline(text: string, maxUnits: number, proseTag?: "b" | "i"): string {
  const shown = cut(text, maxUnits);
  const tag = PROSE.test(shown) ? proseTag : "code";
  return tag ? `<${tag}>${escapeHtml(shown)}</${tag}>` : escapeHtml(shown);
}

/** Another's text in a box, where it cannot pass for ours. */
export function block(text: string, maxUnits: number): string {
  return `<pre>${escapeHtml(cut(text, maxUnits))}</pre>`;
}

/** Cuts before HTML is escaped, since Telegram counts the parsed text. A split emoji becomes U+FFFD. */
function cut(text: string, maxUnits: number): string {
  if (text.length <= maxUnits) return text.toWellFormed();
  const mark = " [… cut …] ";
  const half = Math.floor((maxUnits - mark.length) / 2);
  return `${text.slice(0, half)}${mark}${text.slice(-half)}`.toWellFormed();
}
