// Requests to the routes beside the labelling page.

/** The server understood, and will never accept this request. */
export class Refused extends Error {}
export class SignedOut extends Error {}

const PATIENCE_MS = 20000;

export async function ask(action, body) {
  // Read anew each time, because signing in again changes the token.
  const token = document.cookie.match(/(?:^|; )stanceloop_csrf=([^;]*)/)?.[1] ?? "";
  const response = await fetch(`${action}/`, {
    method: "POST",
    headers: { Accept: "application/json", "Content-Type": "application/json", "X-CSRFToken": token },
    body: JSON.stringify(body),
    redirect: "manual",
    signal: AbortSignal.timeout(PATIENCE_MS),
  }).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  if (response.ok) return response.json();
  if (response.type === "opaqueredirect" || response.status === 403) throw new SignedOut();
  const { error } = await response.json().catch(() => ({}));
  if (error && response.status < 500) throw new Refused(error);
  throw new Error(error ?? `The server answered with the error ${response.status}.`);
}
