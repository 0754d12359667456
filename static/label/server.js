// Requests to the routes beside the labelling page.

/** The server understood, and will never accept this request. */
export class Refused extends Error {}
/** The person for whom the page was opened is not the one who is signed in. */
export class SignedOut extends Error {}
/** They were removed from the project, or it was deleted. */
export class Removed extends Error {}

const TIMEOUT_MS = 20000;
export const { account, member } = document.getElementById("labelling").dataset;

export async function ask(action, body) {
  // Read anew each time, because signing in again changes the token.
  const token = document.cookie.match(/(?:^|; )stanceloop_csrf=([^;]*)/)?.[1] ?? "";
  const json = "application/json";
  const response = await fetch(`${action}/`, {
    method: "POST",
    headers: { Accept: json, "Content-Type": json, "X-CSRFToken": token, "X-Account": account, "X-Member": member },
    body: JSON.stringify(body),
    redirect: "manual",
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  if (response.ok) return response.json();
  const { error, is_removed } = await response.json().catch(() => ({}));
  if (response.type === "opaqueredirect" || response.status === 403) throw new SignedOut(error ?? "Your sign-in has ended.");
  if (is_removed) throw new Removed();
  if (error && response.status < 500) throw new Refused(error);
  throw new Error(error ?? `The server answered with the error ${response.status}.`);
}
