// The one line at the foot of the window that says what just happened, and the keys that reach Undo.

const SHOWN_FOR = 8000;
const TEXT_FIELDS = "textarea, input:not([type=radio], [type=checkbox], [type=range])";

const box = document.getElementById("toast");
const [text, undoButton, undoKey, offerButton, signInLink, dismissButton] = box.children;
let timer;
let cameFrom;
let isNextTabStop = false;
let isDetour = false;

export const words = box.dataset;

// `offer` is a next step, as { label, act }. A toast with something to press stays until the next one.
export function toast(message, { failed = false, undo = null, offer = null, signIn = false } = {}) {
  if (box.contains(document.activeElement)) goBack();
  text.textContent = message;
  box.classList.toggle("failed", failed);
  undoButton.hidden = undoKey.hidden = !undo;
  undoButton.onclick = closeAnd(undo);
  offerButton.hidden = !offer;
  offerButton.textContent = offer?.label ?? "";
  offerButton.onclick = closeAnd(offer?.act);
  signInLink.hidden = !signIn;
  isNextTabStop = Boolean(undo || offer || signIn);
  dismissButton.hidden = !isNextTabStop;
  clearTimeout(timer);
  if (message && !isNextTabStop) timer = setTimeout(toast, SHOWN_FOR, "");
  // The key now belongs to this action. The notice keeps its size, so that nothing moves under the pointer.
  for (const button of message ? document.querySelectorAll(".notice [aria-keyshortcuts]") : []) {
    button.removeAttribute("aria-keyshortcuts");
    button.nextElementSibling.style.visibility = "hidden";
  }
}

const closeAnd = (act) => () => {
  toast("");
  act?.();
};

function goBack() {
  const back = cameFrom?.isConnected ? cameFrom : document.querySelector("main a:not([tabindex])");
  back?.focus({ preventScroll: true });
}

// The toast is last in the page, so the first Tab after an action makes a detour to it.
function tabThrough(event) {
  const stops = [undoButton, offerButton, signInLink].filter((stop) => !stop.hidden);
  if (isNextTabStop && !event.shiftKey && !event.target.matches(TEXT_FIELDS)) {
    event.preventDefault();
    stops[0].focus();
    isDetour = true;
  } else if (isDetour && event.target === stops.at(event.shiftKey ? 0 : -1)) {
    if (event.shiftKey) event.preventDefault();
    goBack();
  }
  isNextTabStop = false;
}

function undoByKey(event) {
  const button = undoButton.hidden ? document.querySelector(".notice [aria-keyshortcuts]") : undoButton;
  if (!button || event.shiftKey || event.altKey || event.repeat || event.target.matches(TEXT_FIELDS)) return;
  event.preventDefault();
  button.click();
}

dismissButton.onclick = closeAnd();

for (const hint of document.querySelectorAll(".undo-key")) {
  hint.textContent = /Mac|iPad/.test(navigator.userAgent) ? "⌘Z" : "Ctrl+Z";
}

document.addEventListener("keydown", (event) => {
  if (event.key === "Tab") tabThrough(event);
  else if (event.key === "Escape" && !event.target.matches(TEXT_FIELDS)) toast("");
  else if ((event.ctrlKey || event.metaKey) && event.key.toLowerCase() === "z") undoByKey(event);
});

document.addEventListener("pointerdown", () => (isNextTabStop = false));

document.addEventListener("focusin", ({ target }) => {
  if (!box.contains(target)) [cameFrom, isDetour] = [target, false];
});
