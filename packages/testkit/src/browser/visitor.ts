export interface DashboardCard {
  readonly id: string;
  readonly group: string;
  readonly tier: string;
  readonly card: Readonly<Record<string, string>>;
}

export interface Reply {
  readonly status: number;
  readonly body: unknown;
}

/** A signed-in person, for tests that need decisions but no browser. */
export interface Visitor {
  /** What the page sends with every call. */
  readonly headers: Readonly<Record<string, string>>;
  /** A path under /dashboard/. With a body it is a POST. */
  call(path: string, body?: object): Promise<Reply>;
  /** Oldest first. */
  pending(): Promise<DashboardCard[]>;
  /** The oldest pending card, as soon as there is one. */
  nextCard(): Promise<DashboardCard>;
  /** Takes a high-stakes card's second step too. */
  decide(id: string, decision: "approved" | "denied"): Promise<Reply>;
}

/**
 * Opens a sign-in link as the dashboard's page does.
 *
 * @example
 * const person = await signIn(server.signInLink);
 * await person.decide((await person.nextCard()).id, "approved");
 */
export async function signIn(link: string): Promise<Visitor> {
  const { origin, hash } = new URL(link);
  const headers: Record<string, string> = { origin };
  const send = (path: string, body?: object): Promise<Response> =>
    fetch(new URL(`dashboard/${path}`, link), {
      headers,
      ...(body && { method: "POST", body: JSON.stringify(body) }),
    });

  const welcome = await send("sign-in", { token: hash.replace("#sign-in=", "") });
  if (!welcome.ok) throw new Error(`The sign-in link was refused: ${await welcome.text()}`);
  headers["cookie"] = welcome.headers.get("set-cookie")?.split(";")[0] ?? "";
  headers["x-page-key"] = ((await welcome.json()) as { pageKey: string }).pageKey;

  async function call(path: string, body?: object): Promise<Reply> {
    const response = await send(path, body);
    return { status: response.status, body: await response.json() };
  }

  async function queue(view: object): Promise<DashboardCard[]> {
    const { status, body } = await call("queue", view);
    if (status !== 200) throw new Error(`The dashboard answered ${status}.`);
    return (body as { added: DashboardCard[] }).added;
  }

  async function nextCard(): Promise<DashboardCard> {
    return (await queue({ total: 0 }))[0] ?? nextCard();
  }

  return {
    headers,
    call,
    pending: () => queue({}),
    nextCard,
    decide: (id, decision) => call(`approvals/${id}`, { decision, confirmed: true }),
  };
}
