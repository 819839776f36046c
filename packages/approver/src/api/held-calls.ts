import type { ServerResponse } from "node:http";
import type { Decision } from "@oked-openshell/client";
import type { Desk } from "../desk.ts";

/** Clients and proxies drop a call that stays silent. */
const HEARTBEAT_MS = 25_000;

/** The API has its own word for what a receipt calls `timed_out`. */
export function apiWord(decision: Decision): string {
  return decision === "timed_out" ? "timeout" : decision;
}

/** Returns a function that sends a call's headers now, and its answer when the approval is settled. */
export function createHolder(desk: Desk): (approvalId: string, response: ServerResponse) => void {
  const held = new Map<string, { response: ServerResponse; release(): void }>();

  desk.watch({
    onSettled({ approval: { id, outcome }, receipt }) {
      const call = held.get(id);
      const decision = apiWord(outcome.decision);
      call?.release();
      call?.response.end(JSON.stringify({ approval_id: id, decision, status: decision, receipt }));
    },
  });

  return (approvalId, response) => {
    if (response.destroyed) return;
    const heartbeat = setInterval(() => response.write(" "), HEARTBEAT_MS).unref();
    function release(): void {
      clearInterval(heartbeat);
      held.delete(approvalId);
    }
    held.set(approvalId, { response: response.once("close", release), release });
    response.writeHead(200, { "content-type": "application/json", "x-accel-buffering": "no" });
    // The first space makes a proxy pass the headers on.
    response.write(" ");
  };
}
