// The star widget. Without this file it is a plain form.

import { hold, liveAddresses, redraw, release } from "./regions.js";
import { toast, words } from "./toast.js";

// Arrow keys pass through the values on the way; only the one they rest on is saved.
const KEYS_REST_FOR = 450;
const GIVE_UP_AFTER = 25000;

const waiting = [];
let sending = false;
let typed = null;
let byKeyboard = false;
let lastPress = 0;

const widgetOf = (event) => event.target.closest?.("form.mark");
const copiesOf = (film) => document.querySelectorAll(`form.mark[data-film="${film}"]`);
// `form.action` is the buttons of that name.
const addressOf = (form) => form.getAttribute("action");

function showScore(form, score) {
  for (const button of form.elements.score) button.checked = button.value === String(score);
  showVerdict(form);
}

function showVerdict(form, button = form.querySelector("[name=score]:checked")) {
  form.querySelector(".verdict").textContent = button?.dataset.verdict ?? "";
}

// The data attributes hold what the server has stored, which is what a failed save goes back to.
function remember(form, mark) {
  Object.assign(form.dataset, { status: mark.status, score: mark.score ?? "" });
  if (form.elements.private) form.elements.private.defaultChecked = mark.private;
}

function showStored(form) {
  showScore(form, form.dataset.score);
  for (const button of form.querySelectorAll("button[data-status]")) {
    const pressed = button.dataset.status === form.dataset.status;
    button.setAttribute("aria-pressed", pressed);
    button.value = pressed ? "remove" : button.dataset.status;
  }
  const box = form.elements.private;
  if (box) box.checked = box.defaultChecked;
}

function act(form, fields) {
  const box = form.elements.private;
  if (box && box.checked !== box.defaultChecked) fields.private ??= box.checked;
  const change = { film: form.dataset.film, url: addressOf(form), csrf: form.elements.csrfmiddlewaretoken.value, fields };
  const last = waiting.at(-1);
  if (last?.film === change.film && last.fields.action === "rate" && fields.action === "rate") waiting.pop();
  enqueue(change);
}

// One request at a time, so that quick clicks are stored in the order they were made.
async function enqueue(change) {
  waiting.push(change);
  if (sending) return;
  sending = true;
  try {
    while (waiting.length) await save(waiting.shift());
  } finally {
    sending = false;
  }
}

function post(change, live) {
  const body = new URLSearchParams({ ...change.fields, csrfmiddlewaretoken: change.csrf });
  for (const address of live) body.append("live", address);
  const signal = AbortSignal.timeout(GIVE_UP_AFTER);
  return fetch(change.url, { method: "POST", body, headers: { "HX-Request": "true" }, keepalive: true, signal });
}

async function save(change) {
  const response = await post(change, liveAddresses()).catch(() => null);
  const reply = await response?.json().catch(() => null);
  if (response?.ok && reply) {
    redraw(reply.regions);
    for (const form of copiesOf(change.film)) remember(form, reply);
    toast(reply.message, { undo: reply.undo && (() => enqueue({ ...change, fields: reply.undo })) });
  } else {
    const known = { 401: words.signedOut, 403: words.stale }[response?.status];
    const message = response ? (known ?? reply?.message ?? words.failed) : words.offline;
    toast(message, { failed: true, signIn: response?.status === 401 });
  }
  const moreToCome = typed?.form.dataset.film === change.film || waiting.some(({ film }) => film === change.film);
  if (!moreToCome) copiesOf(change.film).forEach(showStored);
}

function rate(form) {
  const score = form.elements.score.value;
  if (!score) return;
  if ("visitor" in form.dataset) HTMLFormElement.prototype.submit.call(form);
  else act(form, { action: "rate", score });
}

function saveTyped() {
  if (!typed) return;
  const { form, timer } = typed;
  clearTimeout(timer);
  typed = null;
  rate(form);
}

function dropTyped(form) {
  if (typed?.form !== form) return saveTyped();
  clearTimeout(typed.timer);
  typed = null;
}

document.addEventListener("pointerdown", () => (byKeyboard = false), true);

document.addEventListener("keydown", (event) => {
  byKeyboard = true;
  const form = widgetOf(event);
  if (!form || event.target.tagName !== "INPUT") return;
  if (event.key === "Enter") {
    // The browser would press the form's first button, which clears the rating.
    event.preventDefault();
    if ("visitor" in form.dataset) rate(form);
    saveTyped();
    release();
  } else if (["Delete", "Backspace"].includes(event.key) && event.target.name === "score") {
    dropTyped(form);
    if (form.dataset.score) act(form, { action: "clear" });
    else showStored(form);
  }
});

document.addEventListener("change", (event) => {
  const form = widgetOf(event);
  if (!form) return;
  if (event.target.name === "private") {
    // With no mark yet, the choice is sent along with the first one.
    const isMarked = form.dataset.status || sending;
    if (isMarked) act(form, { action: "privacy", private: event.target.checked });
    return;
  }
  dropTyped(form);
  hold(form.closest(".card"), { untilLeft: byKeyboard });
  for (const copy of copiesOf(form.dataset.film)) showScore(copy, event.target.value);
  if (!byKeyboard) rate(form);
  else if (!("visitor" in form.dataset)) typed = { form, timer: setTimeout(saveTyped, KEYS_REST_FOR) };
});

document.addEventListener("submit", (event) => {
  const form = widgetOf(event);
  if (!form || "visitor" in form.dataset) return;
  event.preventDefault();
  saveTyped();
  const action = event.submitter.value;
  if (event.submitter.matches(".pass")) release();
  else hold(form.closest(".card"));
  act(form, { action });
});

// The second half of a double click would fall on the film that has just taken this one's place.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.matches?.(".mark .actions button") && event.timeStamp - lastPress < 350) {
    event.preventDefault();
  }
  lastPress = event.timeStamp;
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
  for (const change of waiting.splice(0)) post(change, []);
});
