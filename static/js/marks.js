// The star widget. Without this file it is a plain form.

import { liveUrls, rerender, release } from "./regions.js";
import { toast, words } from "./toast.js";

// Arrow keys pass through the values on the way; only the one they rest on is saved.
const KEYS_REST_FOR = 450;
const GIVE_UP_AFTER = 25000;
const STEPS = { ArrowUp: 1, ArrowRight: 1, ArrowDown: -1, ArrowLeft: -1 };
const CHANGES_REVIEWS = ["delete_review", "lock_review", "unlock_review", "undo"];

const unsaved = []; // the first is on its way to the server
let typed = null;
let whenSaved = null;

const widgetOf = (event) => event.target.closest?.("form.mark");
const copiesOf = (film) => document.querySelectorAll(`form.mark[data-film="${film}"]`);
const editorOf = (film) => document.querySelector(`form.record[data-film="${film}"]`);
// The review form's box is one more lock.
const locksOf = (film) => [...document.querySelectorAll(`form[data-film="${film}"] [type=checkbox][name=private]`)];
const isLocked = (film) => locksOf(film).some((lock) => lock.checked);
const toggleOf = (form, name) => form.querySelector(`[data-toggle=${name}]`);
const isVisitors = (form) => "visitor" in form.dataset;
const isUnsaved = (film) => typed?.form.dataset.film === film || unsaved.some((change) => change.film === film);

function showVerdict(form, button = form.querySelector("[name=score]:checked")) {
  form.querySelector(".verdict").textContent = button?.dataset.verdict ?? "";
}

function show(form, { wish, watched, score }) {
  for (const button of form.elements.score) button.checked = button.value === score;
  showVerdict(form);
  for (const [name, pressed] of Object.entries({ wish, watched })) {
    toggleOf(form, name).setAttribute("aria-pressed", pressed);
    toggleOf(form, name).value = pressed ? `drop_${name}` : name;
  }
}

function showLock(film, locked) {
  for (const lock of locksOf(film)) lock.checked = locked;
}

// The data attributes hold what the server has stored, which is what a failed save goes back to.
function showStored(form) {
  const { film, status, wished, score } = form.dataset;
  show(form, { wish: wished === "true", watched: status === "watched", score });
  // The lock stays on after a failed save, or the second try would be public.
  showLock(film, form.dataset.private === "true" || isLocked(film));
}

// What the server is likely to make of an action, shown until it answers.
function showExpected(form, { action, score }) {
  const [wish, watched] = ["wish", "watched"].map((name) => toggleOf(form, name).value !== name);
  const now = { wish, watched, score: form.elements.score.value };
  const seen = { watched: true, wish: wish && watched };
  const changes = {
    rate: { ...seen, score },
    clear: { score: "" },
    watched: seen,
    drop_watched: { watched: Boolean(now.score) },
    wish: { wish: true },
    drop_wish: { wish: false },
  };
  show(form, { ...now, ...changes[action] });
}

function act(form, fields) {
  const { film } = form.dataset;
  if (isLocked(film)) fields.private = true;
  for (const copy of copiesOf(film)) showExpected(copy, fields);
  // Its Undo is for the action before this one.
  toast("");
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
  for (const url of live) body.append("live", url);
  const signal = AbortSignal.timeout(GIVE_UP_AFTER);
  return fetch(change.url, { method: "POST", body, headers: { "HX-Request": "true" }, keepalive: true, signal });
}

async function saveNext() {
  const [change] = unsaved;
  const response = await post(change, liveUrls()).catch(() => null);
  const reply = await response?.json().catch(() => null);
  unsaved.shift();
  if (unsaved.length) saveNext();
  const send = (fields) => () => enqueue({ ...change, fields: { ...fields, ...(isLocked(change.film) && { private: true }) } });
  const offer = reply?.offer && {
    label: reply.offer.label,
    act: reply.offer.link ? () => location.assign(reply.offer.link) : send(reply.offer.fields),
  };
  if (response?.ok && reply) {
    noteStored(change, reply);
    toast(reply.message, { undo: reply.undo && send(reply.undo), offer });
  } else {
    const known = { 401: words.signedOut, 403: words.stale, 404: words.gone }[response?.status];
    const message = response ? (known ?? reply?.message ?? words.failed) : words.offline;
    toast(message, { failed: true, offer, signIn: response?.status === 401 });
    // A mark that could not be hidden must not look hidden, unless an open form is going to hide it.
    const isStillPublic = change.fields.action === "lock" && copiesOf(change.film)[0]?.dataset.status;
    if (isStillPublic && !editorOf(change.film)) showLock(change.film, false);
  }
  if (!isUnsaved(change.film)) copiesOf(change.film).forEach(showStored);
  if (!unsaved.length) whenSaved?.();
}

function noteStored({ film, fields }, reply) {
  rerender(reply.regions);
  const stored = { status: reply.status, wished: reply.wished, score: reply.score ?? "", private: reply.private };
  for (const form of copiesOf(film)) Object.assign(form.dataset, stored);
  if (editorOf(film)) editorOf(film).elements.shown_private.value = reply.private;
  if (CHANGES_REVIEWS.includes(fields.action)) document.body.dispatchEvent(new Event("reviews-changed"));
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

function changeLock({ form, checked }) {
  const { film } = form.dataset;
  // Stars that were chosen while the lock was on are saved as private.
  showLock(film, true);
  saveTyped();
  showLock(film, checked);
  act(copiesOf(film)[0], { action: checked ? "lock" : "unlock" });
}

// Browsers wrap from five stars to half a star, and take Up to mean fewer.
function stepStars(form, step) {
  const stars = form.elements.score;
  const star = stars[Number(stars.value || 1) + step - 1];
  if (!star) return;
  dropTyped(form);
  toast("");
  star.focus();
  for (const copy of copiesOf(form.dataset.film)) showExpected(copy, { action: "rate", score: star.value });
  typed = { form, score: star.value, timer: setTimeout(saveTyped, KEYS_REST_FOR) };
}

document.addEventListener("keydown", (event) => {
  const form = widgetOf(event);
  if (!form || event.target.tagName !== "INPUT") return;
  // The browser would press the form's first button, which clears the rating.
  if (event.key === "Enter") event.preventDefault();
  if (event.target.name !== "score" || event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.key in STEPS) {
    event.preventDefault();
    stepStars(form, STEPS[event.key]);
  } else if (event.key === "Enter") {
    // Saving the same stars twice would leave nothing to undo.
    const isSaved = event.target.checked && typed?.form !== form && !isVisitors(form);
    if (!isSaved) rate(event.target);
  } else if (["Delete", "Backspace"].includes(event.key) && form.elements.score.value) {
    dropTyped(form);
    if (form.dataset.score || isUnsaved(form.dataset.film)) act(form, { action: "clear" });
    else copiesOf(form.dataset.film).forEach(showStored);
  }
});

// After a click on a star, the arrow keys go on scrolling the page.
document.addEventListener("click", (event) => {
  if (event.detail && widgetOf(event) && event.target.name === "score") event.target.blur();
});

document.addEventListener("change", (event) => {
  const input = event.target;
  if (input.matches("form:is(.mark, .record) [name=private]")) changeLock(input);
  else if (widgetOf(event)) rate(input);
});

document.addEventListener("submit", (event) => {
  const { target: form, submitter: button } = event;
  if (form.matches(".record")) return saveMarksFirst(event);
  if (!form.matches(".mark, .mark-action") || isVisitors(form)) return;
  event.preventDefault();
  const action = button.value;
  saveTyped();
  if (button.matches(".pass")) release(button.closest(".card"));
  // The button is about to be hidden, and would take the focus with it.
  if (action === "clear" && button.matches(":focus-visible")) form.elements.score[0].focus({ preventScroll: true });
  act(form, { ...(form.matches(".mark-action") && Object.fromEntries(new FormData(form))), action });
});

// The review form waits for the clicks that were made before it.
function saveMarksFirst(event) {
  saveTyped();
  if (!unsaved.length) return;
  event.preventDefault();
  whenSaved = () => {
    whenSaved = null;
    event.target.requestSubmit(event.submitter);
  };
}

// A review form and the widget may have been rendered at different times. If either lock is on, both are.
function matchLocks() {
  const film = document.querySelector("form.record")?.dataset.film;
  if (film) showLock(film, isLocked(film));
}
matchLocks();
document.addEventListener("htmx:afterSwap", matchLocks);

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
