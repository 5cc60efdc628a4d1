// Redraws the parts of a page that follow a member's marks. Films that stay keep their places.

// A card stays this long after a click, so that a quick correction cannot land on the film that replaces it.
const HELD_FOR = 1200;

const putOff = new WeakMap(); // a region's latest HTML, while it holds a card
let held = null;
let timer;

const regions = () => [...document.querySelectorAll("[data-live]")];
const controlsOf = (region) => [...region.querySelectorAll("a:not([tabindex]), button")];

export const liveAddresses = () => [...new Set(regions().map((region) => region.dataset.live))];

export function redraw(htmlByAddress) {
  for (const region of regions()) {
    if (region.dataset.live in htmlByAddress) draw(region, htmlByAddress[region.dataset.live]);
  }
}

// Keep a control's card where it is: for a moment, or until the keyboard leaves it.
export function hold(control, { untilLeft = false } = {}) {
  const card = control.closest(".card");
  if (card !== held) release(card);
  clearTimeout(timer);
  timer = setTimeout(() => {
    if (untilLeft && card?.querySelector(":focus-visible")) hold(control, { untilLeft });
    else release();
  }, HELD_FOR);
}

export function release(next = null) {
  const region = held?.closest("[data-live]");
  clearTimeout(timer);
  held = next;
  if (putOff.has(region)) draw(region, putOff.get(region));
}

export function draw(region, html) {
  const fresh = document.createElement("template");
  fresh.innerHTML = html;
  const list = region.querySelector("[data-slots]");
  const freshList = fresh.content.querySelector("[data-slots]");
  const isHolding = region.contains(held);
  if (isHolding) putOff.set(region, html);
  else putOff.delete(region);

  const hadFocus = region.contains(document.activeElement);
  if (list && freshList) refill(list, [...freshList.children]);
  else if (!isHolding) replace(region, fresh.content);
  if (hadFocus && !region.contains(document.activeElement)) {
    region.tabIndex = -1;
    region.focus({ preventScroll: true });
  }
  window.htmx.process(region);
}

function replace(region, content) {
  const focused = controlsOf(region).indexOf(document.activeElement);
  region.replaceChildren(content);
  controlsOf(region)[focused]?.focus({ preventScroll: true });
}

function refill(list, cards) {
  const slots = [...list.children];
  const byKey = new Map(cards.map((card) => [card.dataset.key, card]));
  const shown = new Set(slots.map((slot) => slot.dataset.key));
  const arrivals = cards.filter((card) => !shown.has(card.dataset.key));
  for (const card of arrivals) card.classList.add("arrived");
  for (const slot of slots) {
    const same = byKey.get(slot.dataset.key);
    if (same) refresh(slot, same);
    else if (slot !== held) {
      const [next, hadFocus] = [arrivals.shift(), slot.contains(document.activeElement)];
      if (next) slot.replaceWith(openedLike(slot, next));
      else slot.remove();
      if (hadFocus) next?.querySelector(".title a").focus({ preventScroll: true });
    }
  }
  // One arrival waits for the held card's place.
  if (list.contains(held) && !byKey.has(held.dataset.key)) arrivals.pop();
  list.append(...arrivals);
}

// The widget stays as it is, since it may hold a half-made click or a tick of "private".
function refresh(card, fresh) {
  const linesOf = (element) => element.querySelectorAll(".about > :not(.title, .mark)");
  const freshLines = linesOf(openedLike(card, fresh));
  linesOf(card).forEach((line, at) => {
    if (freshLines[at] && !line.contains(document.activeElement)) line.replaceWith(freshLines[at]);
  });
}

function openedLike(card, fresh) {
  fresh.querySelector("details")?.toggleAttribute("open", Boolean(card.querySelector("details[open]")));
  return fresh;
}
