import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { type Entry, type Progress, type Standing, step } from "./index.ts";

const MINUTE = 60_000;

/** One request's life, on a clock that the test moves. */
function life() {
  let markers = 0;
  const it = {
    now: 1_800_000_000_000,
    entry: undefined as Entry | undefined,
    after(minutes: number) {
      it.now += minutes * MINUTE;
      return it;
    },
    try(standing: Standing = "needs_person") {
      const opening = {
        key: "k",
        marker: `m${++markers}`,
        requestHash: "h",
        sandboxId: "s",
        group: "g",
        owner: "o",
        grantMs: 5 * MINUTE,
      };
      const next = step(it.entry, { type: "tried", standing, opening }, it.now);
      it.entry = next.entry;
      return next.reply;
    },
    on(progress: Progress, marker = it.entry?.marker ?? "") {
      it.entry = step(it.entry, { ...progress, marker }, it.now).entry;
      return it;
    },
    ask() {
      const question = {
        operation: "op",
        resource: null,
        description: "d",
        topic: "t",
        pins: [],
        askedAt: it.now,
        deadline: it.now + 10 * MINUTE,
      };
      return it.on({ type: "asking", question, owner: "o" });
    },
    decide(decision, { decidedAt = it.now, marker = it.entry?.marker, approvalId = `id-${marker}` } = {}) {
      return it.on({ type: "decided", decision, approvalId, decidedAt, receipt: {}, receiptId: "r" }, marker);
    },
  };
  return it;
}

function asked() {
  const it = life();
  it.try();
  return it.ask();
}

describe("a yes", () => {
  test("allows one try, and the next starts a new approval", () => {
    const it = asked().decide("approved");
    expect([it.try(), it.try(), it.try()]).toEqual(["human_grant", "pending", "pending"]);
    expect(it.entry).toMatchObject({ status: "preparing", earlierIds: ["id-m1"] });
  });

  test("runs from its signed time, not from when we heard of it", () => {
    const it = asked();
    const decidedAt = it.after(0.5).now;
    expect(it.after(9).decide("approved", { decidedAt }).try()).toBe("pending");
  });

  test("from inside the window counts after the window", () => {
    const it = asked();
    const decidedAt = it.after(9.66).now;
    expect(it.after(0.5).decide("approved", { decidedAt }).try()).toBe("human_grant");
  });

  test("from after the window is a timeout", () => {
    expect(asked().after(10.1).decide("approved").try()).toBe("timed_out");
  });

  test("dated in the future gains no time", () => {
    const it = asked();
    expect(
      it
        .decide("approved", { decidedAt: it.now + 9 * MINUTE })
        .after(6)
        .try(),
    ).toBe("pending");
  });

  test("to an earlier approval of the same request does nothing, under either marker", () => {
    const it = asked().decide("approved");
    it.try();
    it.try();
    expect(it.ask().decide("approved", { marker: "m1" }).try()).toBe("pending");
    expect(it.decide("approved", { approvalId: "id-m1" }).try()).toBe("unavailable");
  });

  test("must name the approval whose id we know", () => {
    const it = asked().on({ type: "reached", approvalId: "ours" });
    expect(it.decide("approved", { approvalId: "other" }).try()).toBe("unavailable");
  });
});

test("a no is repeated for 30 minutes from the first try, whatever lookups say later", () => {
  const it = asked().after(8).decide("denied");
  expect([it.try(), it.after(21).try("passes"), it.after(1).try()]).toEqual(["denied", "denied", "pending"]);
  expect(it.entry?.refusedAt).toBe(it.now - 22 * MINUTE);
});

test("a timeout is final, and lifts a minute after the agent is first told", () => {
  const it = asked().after(10);
  it.on({ type: "undecided", checkedAt: it.now }).decide("approved", { decidedAt: it.now - 1 });
  expect([it.after(3).try(), it.after(0.9).try(), it.after(0.1).try()]).toEqual([
    "timed_out",
    "timed_out",
    "pending",
  ]);
});

test("a status read that began inside the window proves no timeout", () => {
  const it = asked().after(10);
  expect(it.on({ type: "undecided", checkedAt: it.now - 1 }).entry?.status).toBe("waiting");
});

describe("an outage", () => {
  test("that keeps a card from being raised is told once after 20 s, and then the request asks afresh", () => {
    const it = asked();
    it.on({ type: "trouble", since: it.now }).on({ type: "not_raised", askedAt: it.now });
    expect([it.after(0.3).try(), it.after(0.1).try(), it.try()]).toEqual([
      "pending",
      "unavailable",
      "pending",
    ]);
    expect(it.entry?.marker).not.toBe("m1");
  });

  test("is told but keeps an approval whose card may exist", () => {
    const it = asked();
    expect(it.on({ type: "trouble", since: it.now }).after(0.5).try()).toBe("unavailable");
    expect(it.decide("approved").try()).toBe("human_grant");
  });

  test("at the deadline is no timeout while a yes could still be good", () => {
    const it = asked().after(10.1);
    it.on({ type: "trouble", since: it.now });
    expect([it.try(), it.after(5).try()]).toEqual(["unavailable", "timed_out"]);
  });
});

test("late lookups clear one try, unless newer facts call for a person", () => {
  const cleared = () => {
    const it = life();
    it.try("undecided");
    return it.on({ type: "cleared" });
  };
  expect(cleared().try("undecided")).toBe("classifier_grant");
  expect(cleared().try("needs_person")).toBe("pending");
});

test("in any order of events, each grant has its own timely yes and each card its own right to ask", async () => {
  const move = fc.tuple(
    fc.constantFrom(
      "try",
      "try",
      "try",
      "ask",
      "ask",
      "yes",
      "yes",
      "no",
      "stale yes",
      "trouble",
      "absent",
      "undecided",
      "fail",
      "wait",
    ),
    fc.double({ min: 0, max: 7, noNaN: true }),
  );
  let grants = 0;
  const property = fc.property(fc.array(move, { minLength: 30, maxLength: 80 }), (moves) => {
    const it = life();
    const unspent = new Map<string, number>();
    const spent = new Set<string>();
    const raised = new Set<string>();
    for (const [name, minutes] of moves) {
      const before = it.entry;
      const marker = before?.marker ?? "";
      if (name === "wait") it.after(minutes);
      if (name === "no") it.decide("denied");
      if (name === "fail") it.on({ type: "failed" });
      if (name === "trouble") it.on({ type: "trouble", since: it.now });
      if (name === "undecided") it.on({ type: "undecided", checkedAt: it.now });
      if (name === "stale yes" && marker !== "m1")
        expect(it.decide("approved", { marker: "m1" }).entry).toBe(before);
      if (
        name === "absent" &&
        it.on({ type: "not_raised", askedAt: before?.question?.askedAt ?? 0 }).entry !== before
      )
        raised.delete(marker);
      if (name === "ask" && it.ask().entry !== before) {
        expect(raised.has(marker)).toBe(false);
        raised.add(marker);
      }
      if (name === "yes") {
        if (raised.has(marker) && !unspent.has(marker)) unspent.set(marker, it.now);
        it.decide("approved");
      }
      if (name === "try" && it.try().endsWith("grant")) {
        expect(it.now - unspent.get(marker)!).toBeLessThanOrEqual(5 * MINUTE);
        expect(spent.has(marker)).toBe(false);
        spent.add(marker);
        grants++;
      }
    }
  });
  await fc.assert(property, { seed: 7, numRuns: 500 });
  expect(grants).toBeGreaterThan(100);
});
