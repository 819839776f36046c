import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { ServiceError } from "./errors.ts";
import { createKeyRing } from "./key-ring.ts";
import { OKED_PINNED_KEY as pinned } from "./pinned-key.ts";

const key = { kid: "k", alg: "Ed25519", public_key: "A".repeat(43), not_before: null, not_after: null };
const END = "2030-01-01T00:00:00.000Z";
const age = () => vi.advanceTimersByTime(5 * 60_000);

function setUp(url) {
  const fetchKeys = vi.fn().mockResolvedValue([key]);
  return { fetchKeys, keyOf: createKeyRing(new URL(url), fetchKeys) };
}

beforeEach(() => void vi.useFakeTimers({ toFake: ["performance"] }));
afterEach(() => void vi.useRealTimers());

test("the pinned key serves OKed with no fetch, and no other service", async () => {
  const { keyOf, fetchKeys } = setUp("https://api.oked.ai/");
  expect(await keyOf(pinned.kid)).toEqual(pinned);
  expect(fetchKeys).not.toHaveBeenCalled();
  for (const url of ["https://api.oked.ai.example", "https://api.oked.ai:8443", "http://127.0.0.1:1"]) {
    expect(await setUp(url).keyOf(pinned.kid)).toBeUndefined();
  }
});

test("OKed's list can end the pinned key, but not replace it", async () => {
  const { keyOf, fetchKeys } = setUp("https://api.oked.ai");
  fetchKeys.mockResolvedValue([{ ...key, kid: pinned.kid }]);
  age();
  expect(await keyOf(pinned.kid)).toEqual(pinned);
  fetchKeys.mockResolvedValue([{ ...pinned, not_after: END }]);
  age();
  expect(await keyOf(pinned.kid)).toEqual({ ...pinned, not_after: END });
});

test("a cached key's end or withdrawal is noticed, and an outage keeps it serving", async () => {
  const { keyOf, fetchKeys } = setUp("https://approver.example");
  await keyOf("k");
  fetchKeys.mockRejectedValue(new ServiceError("down"));
  age();
  expect([await keyOf("k"), await keyOf("k")]).toEqual([key, key]);
  expect(fetchKeys).toHaveBeenCalledTimes(2);
  fetchKeys.mockResolvedValue([{ ...key, not_after: END }]);
  age();
  expect(await keyOf("k")).toMatchObject({ not_after: END });
  fetchKeys.mockResolvedValue([]);
  age();
  expect(await keyOf("k")).toBeUndefined();
});

test("made-up key ids share a fetch", async () => {
  const { keyOf, fetchKeys } = setUp("http://[::1]:1");
  await Promise.all(Array.from({ length: 1000 }, (_, index) => keyOf(`made-up-${index}`)));
  expect(fetchKeys).toHaveBeenCalledOnce();
});

test.each(["http://approver.example", "http://127.0.0.1.example", "http://192.0.2.1"])(
  "keys are not fetched from %s",
  async (url) => {
    const { keyOf, fetchKeys } = setUp(url);
    await expect(keyOf("k")).rejects.toMatchObject({ code: "unknown_key" });
    expect(fetchKeys).not.toHaveBeenCalled();
  },
);
