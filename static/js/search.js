// Turns the search box into a combobox that suggests films and people as you type.
const PAUSE = 120;
const form = document.querySelector(".site-search");
const box = form.elements.q;
const list = form.querySelector("[role=listbox]");
let timer, request, listed;

box.autocomplete = "off";
box.setAttribute("role", "combobox");
box.setAttribute("aria-autocomplete", "list");
box.setAttribute("aria-controls", list.id);
show(false);

function chosen() {
  return list.querySelector("[aria-selected=true]");
}

function choose(option) {
  chosen()?.removeAttribute("aria-selected");
  box.removeAttribute("aria-activedescendant");
  if (!option) return;
  option.setAttribute("aria-selected", "true");
  box.setAttribute("aria-activedescendant", option.id);
  option.scrollIntoView({ block: "nearest" });
}

function show(open) {
  list.hidden = !open;
  box.setAttribute("aria-expanded", open);
  choose(null);
}

function stop() {
  clearTimeout(timer);
  request?.abort();
}

function close() {
  stop();
  show(false);
}

async function suggest() {
  const q = box.value.trim();
  if (!q) return close();
  if (q === listed) return show(true);
  stop();
  request = new AbortController();
  try {
    const response = await fetch(`${form.dataset.suggestions}?${new URLSearchParams({ q })}`, { signal: request.signal });
    // A site that is closed to visitors answers with its sign-in page.
    if (!response.ok || response.redirected) return show(false);
    list.innerHTML = await response.text();
    listed = q;
    show(true);
  } catch (error) {
    if (error.name !== "AbortError") show(false);
  }
}

box.addEventListener("input", () => {
  stop();
  choose(null);
  timer = setTimeout(suggest, PAUSE);
});
box.addEventListener("click", suggest);
box.addEventListener("blur", close);
// Otherwise the box would lose the focus, and the list would close under the click.
list.addEventListener("mousedown", (event) => event.preventDefault());

box.addEventListener("keydown", (event) => {
  // While an input method is composing, these keys pick its characters. Safari says so only by the code.
  if (event.isComposing || event.keyCode === 229) return;
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step && list.hidden) {
    suggest();
  } else if (step) {
    const stops = [null, ...list.children];
    choose(stops.at((stops.indexOf(chosen()) + step) % stops.length));
  } else if (event.key === "Enter" && chosen()) {
    chosen().click();
  } else if (event.key === "Escape" && !list.hidden) {
    close();
  } else {
    return;
  }
  event.preventDefault();
});
