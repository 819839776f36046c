import { LIMITS } from "./limits.ts";
import type { Log } from "./surface.ts";

const MINUTE = 60_000;

/**
 * A log for lines that a stranger or a full disk can cause without end. Each reason has its own allowance,
 * so a flood of one hides no other. The next line of that reason says how many were left out.
 */
export function throttle(log: Log): Log {
  const kinds = new Map<string, { since: number; lines: number; omitted: number }>();
  return (event, fields) => {
    const name = `${event} ${String(fields["reason"] ?? fields["op"])}`;
    const now = performance.now();
    const kind = kinds.get(name) ?? { since: now, lines: 0, omitted: 0 };
    kinds.set(name, kind);
    if (now - kind.since >= MINUTE) Object.assign(kind, { since: now, lines: 0 });
    if (++kind.lines > LIMITS.logLinesPerMinute) {
      kind.omitted++;
      return;
    }
    log(event, kind.omitted > 0 ? { ...fields, omitted: kind.omitted } : fields);
    kind.omitted = 0;
  };
}
