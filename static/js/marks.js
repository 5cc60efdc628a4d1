// The star widget. Without this file it is a plain form.

import { hold, liveAddresses, redraw, release } from "./regions.js";
import { toast, words } from "./toast.js";

// Arrow keys pass through the values on the way; only the one they rest on is saved.
const KEYS_REST_FOR = 450;
const GIVE_UP_AFTER = 25000;
const STATUS_AFTER = { rate: "watched", clear: "watched", watched: "watched", wish: "wish", remove: "" };

const unsaved = []; // the first is on its way to the server
let typed = null;
let byArrow = false;

const widgetOf = (event) => event.target.closest?.("form.mark");
const copiesOf = (film) => document.querySelectorAll(`form.mark[data-film="${film}"]`);
const privateBox = (form) => form.querySelector("[type=checkbox]");
const isVisitors = (form) => "visitor" in form.dataset;
const isUnsaved = (film) => typed?.form.dataset.film === film || unsaved.some((change) => change.film === film);

function showVerdict(form, button = form.querySelector("[name=score]:checked")) {
  form.querySelector(".verdict").textContent = button?.dataset.verdict ?? "";
}

function show(form, status, score) {
  for (const button of form.elements.score) button.checked = button.value === score;
  showVerdict(form);
  for (const button of form.querySelectorAll("button[data-status]")) {
    const pressed = button.dataset.status === status;
    button.setAttribute("aria-pressed", pressed);
    button.value = pressed ? "remove" : button.dataset.status;
  }
}

// The data attributes hold what the server has stored, which is what a failed save goes back to.
function showStored(form) {
  const { status, score } = form.dataset;
  show(form, status, score);
  const box = privateBox(form);
  // A tick that waits for a mark outlives a failed save, or the second try would be public.
  if (box) box.checked = form.dataset.private === "true" || (!status && box.checked);
}

function act(form, fields) {
  const { film } = form.dataset;
  const box = privateBox(form);
  // An untouched, empty box leaves it to the member's default, which may have changed since the page was drawn.
  if (box?.checked || form.dataset.private === "true") fields.private ??= box.checked;
  if (fields.action in STATUS_AFTER) {
    const score = fields.score ?? (fields.action === "watched" ? form.elements.score.value : "");
    for (const copy of copiesOf(film)) show(copy, STATUS_AFTER[fields.action], score);
  }
  const last = unsaved.slice(1).at(-1);
  if (last?.film === film && last.fields.action === "rate" && fields.action === "rate") unsaved.pop();
  // `form.action` is the buttons of that name.
  enqueue({ film, fields, url: form.getAttribute("action"), csrf: form.elements.csrfmiddlewaretoken.value });
}

// One request at a time, so that quick clicks are stored in the order they were made.
function enqueue(change) {
  if (unsaved.push(change) === 1) saveNext();
}

function post(change, live) {
  const body = new URLSearchParams({ ...change.fields, csrfmiddlewaretoken: change.csrf });
  for (const address of live) body.append("live", address);
  const signal = AbortSignal.timeout(GIVE_UP_AFTER);
  return fetch(change.url, { method: "POST", body, headers: { "HX-Request": "true" }, keepalive: true, signal });
}

async function saveNext() {
  const [change] = unsaved;
  const response = await post(change, liveAddresses()).catch(() => null);
  const reply = await response?.json().catch(() => null);
  unsaved.shift();
  if (unsaved.length) saveNext();
  if (response?.ok && reply) {
    redraw(reply.regions);
    const stored = { status: reply.status, score: reply.score ?? "", private: reply.private };
    for (const form of copiesOf(change.film)) Object.assign(form.dataset, stored);
    toast(reply.message, { undo: reply.undo && (() => enqueue({ ...change, fields: reply.undo })) });
  } else {
    const known = { 401: words.signedOut, 403: words.stale }[response?.status];
    const message = response ? (known ?? reply?.message ?? words.failed) : words.offline;
    toast(message, { failed: true, signIn: response?.status === 401 });
  }
  if (!isUnsaved(change.film)) copiesOf(change.film).forEach(showStored);
}

function saveTyped() {
  if (!typed) return;
  const { form, score, timer } = typed;
  clearTimeout(timer);
  typed = null;
  act(form, { action: "rate", score });
}

function dropTyped(form) {
  if (typed?.form !== form) return saveTyped();
  clearTimeout(typed.timer);
  typed = null;
}

function rate(star) {
  const { form, value: score } = star;
  dropTyped(form);
  star.checked = true;
  if (isVisitors(form)) form.submit();
  else act(form, { action: "rate", score });
}

function changePrivacy(box) {
  const { film, status } = box.form.dataset;
  for (const copy of copiesOf(film)) privateBox(copy).checked = box.checked;
  saveTyped();
  // With no mark yet, the choice is sent along with the first one.
  if (status || isUnsaved(film)) act(box.form, { action: "privacy", private: box.checked });
}

document.addEventListener("keydown", (event) => {
  byArrow = event.key.startsWith("Arrow");
  const form = widgetOf(event);
  if (!form || event.target.tagName !== "INPUT") return;
  // The browser would press the form's first button, which clears the rating.
  if (event.key === "Enter") event.preventDefault();
  if (event.target.name !== "score") return;
  if (event.key === "Enter") {
    // Saving the same stars twice would leave nothing to undo.
    const isSaved = event.target.checked && typed?.form !== form && !isVisitors(form);
    if (!isSaved) rate(event.target);
    release();
  } else if (["Delete", "Backspace"].includes(event.key) && form.elements.score.value) {
    dropTyped(form);
    if (form.dataset.score || isUnsaved(form.dataset.film)) act(form, { action: "clear" });
    else copiesOf(form.dataset.film).forEach(showStored);
  }
});

for (const type of ["keyup", "pointerdown"]) document.addEventListener(type, () => (byArrow = false));

document.addEventListener("focusin", (event) => {
  if (widgetOf(event) && event.target.matches("input:focus-visible")) hold(event.target, { untilLeft: true });
});

document.addEventListener("change", (event) => {
  const [form, input] = [widgetOf(event), event.target];
  if (!form) return;
  hold(input, { untilLeft: true });
  if (input.name === "private") return changePrivacy(input);
  if (!byArrow) return rate(input);
  dropTyped(form);
  for (const copy of copiesOf(form.dataset.film)) show(copy, "watched", input.value);
  typed = { form, score: input.value, timer: setTimeout(saveTyped, KEYS_REST_FOR) };
});

document.addEventListener("submit", (event) => {
  const [form, button] = [widgetOf(event), event.submitter];
  if (!form || isVisitors(form)) return;
  event.preventDefault();
  const action = button.value;
  saveTyped();
  if (button.matches(".pass")) release();
  else hold(button);
  // The button is about to be hidden, and would take the focus with it.
  if (action === "clear") form.elements.score[0].focus({ preventScroll: true });
  act(form, { action });
});

document.addEventListener("pointerover", (event) => {
  if (event.pointerType !== "touch" && event.target.name === "score") showVerdict(event.target.form, event.target);
});

document.addEventListener("pointerout", (event) => {
  if (event.target.name === "score") showVerdict(event.target.form);
});

// Whatever is still waiting goes out before the page does.
addEventListener("pagehide", () => {
  saveTyped();
  for (const change of unsaved.splice(1)) post(change, []);
});

// A visitor who turns back from signing in has rated nothing.
addEventListener("pageshow", (event) => {
  if (event.persisted) document.querySelectorAll("form.mark").forEach(showStored);
});
