import { _ } from "./words.js";

/** From the cookie, since signing in again in another tab replaces the token that this page came with. */
export const csrfToken = () => document.cookie.match(/(?:^|; )server_sim_csrf=([^;]+)/)?.[1] ?? document.querySelector("[name=csrfmiddlewaretoken]").value;

/** Resolves to `{data}`, or to `{problems}` with a `path` and a `message` each. It never throws. */
export async function call(method, path, body) {
  const isUpload = body instanceof FormData;
  const headers = {
    ...(!isUpload && { "Content-Type": "application/json" }),
    ...("signedIn" in document.body.dataset && { "X-Signed-In": "yes" }),
    "X-CSRFToken": csrfToken(),
  };
  const failure = (message) => ({ problems: [{ path: "", message }] });
  try {
    const response = await fetch(document.body.dataset.api + path, { method, headers, body: isUpload ? body : JSON.stringify(body) });
    const type = response.headers.get("Content-Type") ?? "";
    if (response.status === 204) return { data: {} };
    if (type.startsWith("text/plain")) return failure(await response.text());
    if (!type.includes("json")) return failure(_("That did not work. Reload the page and try again."));
    const data = await response.json();
    if (response.ok) return { data };
    return data.problems.length ? data : { ...failure(data.detail), code: data.code };
  } catch {
    return failure(_("The server did not answer. Try again in a moment."));
  }
}

const LEAST_MILLISECONDS_APART = 60;

/** Runs `task` one at a time, and once more if asked meanwhile, so that a drag never queues up. */
export function latestOnly(task, busy) {
  let isRunning = false;
  let isWanted = false;
  return async () => {
    isWanted = true;
    if (isRunning) return;
    isRunning = true;
    busy.setAttribute("aria-busy", true);
    try {
      while (isWanted) {
        isWanted = false;
        await Promise.all([task(), new Promise((resolve) => setTimeout(resolve, LEAST_MILLISECONDS_APART))]);
      }
    } finally {
      isRunning = false;
      busy.removeAttribute("aria-busy");
    }
  };
}
