// The one line at the foot of the window that says what just happened.

const SHOWN_FOR = 8000;

const box = document.getElementById("toast");
const [text, undoButton, signInLink] = box.children;
let timer;
let cameFrom;

export const words = box.dataset;

export function toast(message, { failed = false, undo = null, signIn = false } = {}) {
  text.textContent = message;
  box.classList.toggle("failed", failed);
  undoButton.hidden = !undo;
  undoButton.onclick = () => {
    // The button goes, so the focus returns to where it was.
    const back = cameFrom?.isConnected ? cameFrom : document.querySelector("main a:not([tabindex])");
    back?.focus({ preventScroll: true });
    toast("");
    undo();
  };
  signInLink.hidden = !signIn;
  clearTimeout(timer);
  if (message && !signIn) timer = setTimeout(expire, SHOWN_FOR);
}

undoButton.addEventListener("focus", (event) => (cameFrom = event.relatedTarget));

function expire() {
  if (box.matches(":hover, :focus-within")) timer = setTimeout(expire, SHOWN_FOR);
  else toast("");
}
