// Redraws the parts of a page that follow a member's marks. Films that stay keep their places.

// A card stays this long after a click, so that a quick correction cannot land on the film that replaces it.
const HELD_FOR = 1200;

const latest = new WeakMap();
let held = null;
let timer;

const regions = () => [...document.querySelectorAll("[data-live]")];

export const liveAddresses = () => [...new Set(regions().map((region) => region.dataset.live))];

export function redraw(htmlByAddress) {
  for (const region of regions()) {
    if (region.dataset.live in htmlByAddress) draw(region, htmlByAddress[region.dataset.live]);
  }
}

// Keep a card where it is while it is in use: for a moment after a click, or until the keyboard leaves it.
export function hold(card, { untilLeft = false } = {}) {
  if (card !== held) release();
  held = card;
  clearTimeout(timer);
  if (!untilLeft) timer = setTimeout(release, HELD_FOR);
}

export function release() {
  const region = held?.closest("[data-live]");
  held = null;
  if (latest.has(region)) draw(region, latest.get(region));
}

document.addEventListener("focusout", (event) => {
  if (held?.contains(event.target) && event.relatedTarget && !held.contains(event.relatedTarget)) hold(held);
});

function draw(region, html) {
  const fresh = document.createElement("template");
  fresh.innerHTML = html;
  // A template is parsed as if scripts were off.
  for (const fallback of fresh.content.querySelectorAll("noscript")) fallback.remove();
  const list = region.querySelector("[data-slots]");
  const freshList = fresh.content.querySelector("[data-slots]");
  const isHolding = region.contains(held);
  if (isHolding) latest.set(region, html);
  else latest.delete(region);

  if (list && freshList) refill(list, [...freshList.children]);
  else if (!isHolding) region.replaceChildren(fresh.content);
  window.htmx.process(region);
}

function refill(list, cards) {
  const slots = [...list.children];
  const byKey = new Map(cards.map((card) => [card.dataset.key, card]));
  const shown = new Set(slots.map((slot) => slot.dataset.key));
  const arrivals = cards.filter((card) => !shown.has(card.dataset.key));
  for (const card of arrivals) card.classList.add("arrived");
  let spare = 0;
  for (const slot of slots) {
    const same = byKey.get(slot.dataset.key);
    const hasFocus = slot.contains(document.activeElement);
    if (slot === held) {
      if (!same) spare += 1;
    } else if (!(same && hasFocus)) {
      const next = same ?? arrivals.shift();
      if (next) slot.replaceWith(next);
      else slot.remove();
      if (hasFocus) next?.querySelector(".title a").focus({ preventScroll: true });
    }
  }
  list.append(...arrivals.slice(0, Math.max(arrivals.length - spare, 0)));
}
