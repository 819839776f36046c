// A session's secret has two halves. One is an HttpOnly cookie, which no script can read. The other is kept
// by the page and sent as a header, because a browser sends a cookie to every port of its host: an agent's
// dev server on localhost would be handed it. That header is also one that no other site can send.
import { generateCookie } from "hono/cookie";
import { parse } from "hono/utils/cookie";
import type { Call } from "../http/context.ts";
import { Refusal } from "../http/refusal.ts";
import { LIMITS } from "../limits.ts";
import type { Store } from "../store/index.ts";
import type { Person } from "../surface.ts";

const PAGE_KEY_HEADER = "x-page-key";

export interface Sessions {
  /** Spends a sign-in link's token, and sets the cookie. */
  begin(call: Call, token: string): { readonly person: Person; readonly pageKey: string };
  /** Throws if the session has ended, or its person has been removed. */
  personOf(call: Call): Person;
  end(call: Call): void;
}

export function createSessions({ database, passes, notary }: Store): Sessions {
  // Named for this approver, so that two on one host do not sign each other's people out.
  const name = `session-${notary.keys[0]?.kid}`;

  function secretOf({ req }: Call): string {
    return `${parse(req.header("cookie") ?? "", name)[name]}.${req.header(PAGE_KEY_HEADER)}`;
  }

  function setCookie({ req, env }: Call, value: string, maxAge: number): void {
    const secure = req.header("origin")?.startsWith("https:") ?? false;
    const cookie = generateCookie(name, value, { httpOnly: true, sameSite: "Strict", secure, maxAge });
    env.outgoing.setHeader("set-cookie", cookie);
  }

  return {
    begin(call, token) {
      if (!passes.holder("sign_in", token)) throw badLink();
      // One transaction, so that a failure leaves the link unspent.
      const { person, secret } = database.transaction(() => {
        const person = passes.spend("sign_in", token);
        if (!person) throw badLink();
        return { person, secret: passes.issue("session", person) };
      });
      const [cookie = "", pageKey = ""] = secret.split(".");
      setCookie(call, cookie, LIMITS.sessionMs / 1000);
      return { person, pageKey };
    },

    personOf(call) {
      const person = passes.holder("session", secretOf(call));
      if (!person) throw new Refusal("signed_out", "Open a sign-in link first.");
      return person;
    },

    end(call) {
      passes.spend("session", secretOf(call));
      setCookie(call, "", 0);
    },
  };
}

function badLink(): Refusal {
  return new Refusal("bad_link", "This link has been used, or has expired.");
}
