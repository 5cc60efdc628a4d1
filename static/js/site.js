import "./marks.js";
import { render } from "./regions.js";
import { toast, words } from "./toast.js";

// So that a mark is dated by the member's own calendar.
const zone = encodeURIComponent(Intl.DateTimeFormat().resolvedOptions().timeZone);
document.cookie = `time_zone=${zone}; path=/; max-age=31536000; samesite=lax`;

for (const failure of ["htmx:sendError", "htmx:responseError"]) {
  document.addEventListener(failure, ({ detail: { xhr } }) => {
    // A refusal, such as for too many requests, says why.
    const isExplained = xhr.getResponseHeader("Content-Type") === "application/json";
    toast((isExplained && JSON.parse(xhr.response).message) || words.notLoaded, { failed: true });
  });
}

document.addEventListener("htmx:beforeSwap", (event) => {
  const { xhr, pathInfo, target, shouldSwap } = event.detail;
  // htmx follows a redirect to the sign-in page, which must not be rendered inside a panel.
  if (new URL(xhr.responseURL).pathname !== new URL(pathInfo.finalRequestPath, location.href).pathname) {
    event.detail.shouldSwap = false;
    toast(words.signedOut, { failed: true, signIn: true });
  } else if (shouldSwap && target.dataset.live) {
    event.detail.shouldSwap = false;
    render(target, xhr.response);
  }
});

// The server's word on a change that htmx sent, with the fields that undo it.
document.addEventListener("announce", ({ target, detail: { message, undo, url } }) => {
  const region = target.closest("[data-live]");
  const send = () => window.htmx.ajax("POST", url, { source: region, target: region, values: undo });
  toast(message, { undo: undo && send });
});

// The methods' tabs carry the filters, which change without a reload.
document.addEventListener("htmx:replacedInHistory", () => {
  for (const tab of document.querySelectorAll(".methods .tabs a, .to-default a")) {
    const query = new URLSearchParams(location.search);
    query.set("method", new URL(tab.href).searchParams.get("method") ?? "");
    tab.search = query;
  }
});
