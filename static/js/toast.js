// The one line at the foot of the window that says what just happened.

const SHOWN_FOR = 8000;

const box = document.getElementById("toast");
const [text, undoButton, signInLink] = box.children;
let timer;

export const words = box.dataset;

export function toast(message, { failed = false, undo = null, signIn = false } = {}) {
  text.textContent = message;
  box.classList.toggle("failed", failed);
  undoButton.hidden = !undo;
  undoButton.onclick = undo;
  signInLink.hidden = !signIn;
  clearTimeout(timer);
  if (message && !signIn) timer = setTimeout(expire, SHOWN_FOR);
}

function expire() {
  if (box.matches(":hover, :focus-within")) timer = setTimeout(expire, SHOWN_FOR);
  else toast("");
}
