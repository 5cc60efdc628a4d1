// Changes to lists. Each reply rerenders a whole panel, which must cost neither a later click nor typed text.

const { htmx } = window;

// htmx's own queue drops a request whose button was rerendered while it waited, so the clicks wait here.
const waiting = []; // the first is on its way to the server

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.dataset.inTurn) return;
  event.preventDefault();
  const change = {
    url: form.getAttribute("action") ?? location.pathname + location.search,
    panel: `#${form.dataset.inTurn}`,
    values: new FormData(form, event.submitter),
  };
  if (waiting.push(change) === 1) sendNext();
});

async function sendNext() {
  const [{ url, panel, values }] = waiting;
  // site.js reports a failure.
  await htmx.ajax("POST", url, { source: panel, target: panel, values }).catch(() => {});
  waiting.shift();
  if (waiting.length) sendNext();
}

addEventListener("pagehide", () => {
  for (const { url, values } of waiting.splice(1)) navigator.sendBeacon(url, values);
});

// A note that is typed but not saved lasts as long as the tab, with the stored note that it started from.
const keyOf = (film) => `note ${document.getElementById("entries").dataset.list} ${film}`;
const draftOf = (film) => JSON.parse(sessionStorage.getItem(keyOf(film)));
const keepDraft = (film, draft) => sessionStorage.setItem(keyOf(film), JSON.stringify(draft));

document.addEventListener("input", ({ target }) => {
  if (!target.matches(".edit-entry textarea")) return;
  const { film, shown } = target.form.elements;
  if (target.value === shown.value) sessionStorage.removeItem(keyOf(film.value));
  else keepDraft(film.value, { text: target.value, shown: shown.value });
});

document.addEventListener("htmx:beforeOnLoad", ({ detail: { xhr, requestConfig } }) => {
  const sent = requestConfig.formData;
  const isSaved = xhr.status === 200 && new URL(xhr.responseURL).pathname === location.pathname;
  if (!isSaved || sent.get("action") !== "note") return;
  const [film, note] = [sent.get("film"), sent.get("note")];
  const text = draftOf(film)?.text ?? note;
  if (text === note) sessionStorage.removeItem(keyOf(film));
  else keepDraft(film, { text, shown: note.trim() });
});

function restoreDrafts() {
  for (const box of document.querySelectorAll(".edit-entry textarea")) {
    const { film, shown } = box.form.elements;
    const draft = draftOf(film.value);
    if (!draft || draft.text === shown.value) continue;
    [box.value, shown.value] = [draft.text, draft.shown];
    box.closest("details").open = true;
  }
}

let focused, caret, newList;

document.addEventListener("htmx:beforeSwap", () => {
  focused = document.activeElement;
  caret = [focused.selectionStart, focused.selectionEnd];
  newList = document.getElementById("new-list-name")?.form;
});

document.addEventListener("htmx:afterSwap", ({ detail: { requestConfig } }) => {
  restoreDrafts();
  // A name that is half typed stays, and so does its tick of "private".
  if (newList?.isConnected === false && requestConfig.formData.get("name") !== newList.elements.name.value) {
    document.getElementById("new-list-name").form.replaceWith(newList);
  }
  const field = !focused.isConnected || focused.form === newList ? document.getElementById(focused.id) : null;
  field?.focus({ preventScroll: true });
  field?.setSelectionRange?.(...caret);
});

restoreDrafts();
