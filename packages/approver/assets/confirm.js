// The second step of a high-stakes yes.
import { byId, onPress, setEnabled } from "./dom.js";
import { summaryOf } from "./summary.js";

/** Longer than a double tap or a held key's first repeat, so that one gesture cannot take both steps. */
const PAUSE_MS = 800;

const dialog = byId("confirm");
const yes = onPress(byId("confirm-yes"), () => dialog.close("yes"));
onPress(byId("confirm-no"), () => dialog.close());

/** Resolves with whether the person went on. `signal` takes the question back. */
export async function confirmApproval(approval, signal) {
  byId("confirm-card").replaceChildren(summaryOf(approval, { isBrief: true }));
  setEnabled(yes, false);
  const timer = setTimeout(setEnabled, PAUSE_MS, yes, true);
  const withdraw = () => dialog.close();
  signal.addEventListener("abort", withdraw);
  dialog.returnValue = "";
  dialog.showModal();
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  clearTimeout(timer);
  signal.removeEventListener("abort", withdraw);
  return dialog.returnValue === "yes";
}
