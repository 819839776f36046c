// Calls to the approver. Paths are relative, so that a proxy may serve the page under any prefix.

/** The page's half of the session. The other half is a cookie that scripts cannot read. */
const PAGE_KEY = `page-key ${location.pathname}`;
/** The approver holds a call for 20 s at most. */
const PATIENCE_MS = 30_000;

export const hasSession = () => localStorage.getItem(PAGE_KEY) !== null;

// Signing in or out in one tab does so in the others.
addEventListener("storage", ({ key }) => key === PAGE_KEY && location.reload());

/** A reload also wipes every card from the screen. */
function forgetSession(pageKey) {
  if (localStorage.getItem(PAGE_KEY) === pageKey) localStorage.removeItem(PAGE_KEY);
  location.reload();
}

/** With a body it is a POST. A refusal throws, with its `code`. */
export async function send(path, { body, signal } = {}) {
  const pageKey = localStorage.getItem(PAGE_KEY);
  const response = await fetch(`dashboard/${path}`, {
    headers: { "x-page-key": pageKey, "content-type": "application/json" },
    signal,
    ...(body && { method: "POST", body: JSON.stringify(body) }),
  }).catch(() => {
    throw new Error("The approver did not answer.");
  });
  // A conflict is an answer: the card was decided first by someone else.
  if (response.ok || response.status === 409) return response;
  const { error = `The approver answered ${response.status}.`, code } = await response
    .json()
    .catch(() => ({}));
  if (code === "signed_out") forgetSession(pageKey);
  throw Object.assign(new Error(error), { code });
}

export async function call(path, { body, signal } = {}) {
  const patience = AbortSignal.timeout(PATIENCE_MS);
  return (await send(path, { body, signal: signal ? AbortSignal.any([signal, patience]) : patience })).json();
}

export async function signIn(token) {
  localStorage.setItem(PAGE_KEY, (await call("sign-in", { body: { token } })).pageKey);
}

export async function signOut() {
  await call("sign-out", { body: {} });
  forgetSession(localStorage.getItem(PAGE_KEY));
}
