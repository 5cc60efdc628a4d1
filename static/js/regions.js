// Rerenders the parts of a page that follow a member's marks. Films that stay keep their places, unless they are ranked.

// A pointer that slips off a card has this long to come back.
const GRACE = 400;

const postponed = new Map(); // a region's latest HTML, while it holds a card
// These cards are held where they are, so that a second click cannot land on another film.
const holders = { pointer: null, focus: null };
let timer;

const regions = () => [...document.querySelectorAll("[data-live]")];
const controlsOf = (region) => [...region.querySelectorAll("a:not([tabindex]), button")];
const heldIn = (region) => Object.values(holders).filter((card) => region.contains(card));
// The classic methods show their figures, which must read in order.
const isRanked = (region) => /[?&]method=/.test(region.dataset.live);

export const liveUrls = () => [...new Set(regions().map((region) => region.dataset.live))];

export function rerender(htmlByUrl) {
  for (const region of regions()) {
    if (region.dataset.live in htmlByUrl) render(region, htmlByUrl[region.dataset.live], heldIn(region));
  }
}

// For a card that the member has sent away. It is held again only once they have left it and come back.
let sentAway = null;
export function release(card) {
  sentAway = card;
  for (const holder in holders) if (holders[holder] === card) holders[holder] = null;
}

function hold(holder, target) {
  const card = target?.closest?.(".card") ?? null;
  if (card === holders[holder] || (card && card === sentAway)) return;
  [holders[holder], sentAway] = [card, null];
  clearTimeout(timer);
  timer = setTimeout(() => {
    for (const [region, html] of [...postponed]) render(region, html, heldIn(region));
  }, GRACE);
}

// A finger never hovers, so its card is held until it touches something else.
for (const type of ["pointerover", "pointermove"]) document.addEventListener(type, ({ target }) => hold("pointer", target));
document.addEventListener("pointerout", ({ pointerType, relatedTarget }) => {
  if (pointerType === "mouse" && !relatedTarget) hold("pointer", null);
});
document.addEventListener("pointerdown", () => hold("focus", null));
for (const type of ["focusin", "keyup"]) {
  document.addEventListener(type, ({ target }) => {
    if (!target.closest?.("#toast")) hold("focus", target.matches?.(":focus-visible") ? target : null);
  });
}

export function render(region, html, held = []) {
  const fresh = document.createElement("template");
  fresh.innerHTML = html;
  const list = region.querySelector("[data-slots]");
  const freshList = fresh.content.querySelector("[data-slots]");
  if (held.length) postponed.set(region, html);
  else postponed.delete(region);

  const hadFocus = region.contains(document.activeElement);
  if (list && freshList) refill(list, [...freshList.children], held, isRanked(region));
  else if (!held.length) replace(region, fresh.content);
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

function refill(list, freshCards, held, ranked) {
  const slots = [...list.children];
  const shown = new Map(slots.map((slot) => [slot.dataset.key, slot]));
  const cards = freshCards.map((fresh) => {
    const same = shown.get(fresh.dataset.key);
    if (same) refresh(same, fresh);
    return same ?? fresh;
  });
  const fixed = slots.filter((slot) => held.includes(slot) || (!ranked && cards.includes(slot)));
  const loose = cards.filter((card) => !fixed.includes(card));
  const places = slots.map((slot) => (fixed.includes(slot) ? slot : loose.shift()));
  // A card waits for the place of each held one that is to go.
  const waiting = fixed.filter((slot) => !cards.includes(slot)).length;
  const order = [...places.filter(Boolean), ...loose.slice(0, Math.max(0, loose.length - waiting))];

  const focused = document.activeElement;
  const focusedAt = slots.findIndex((slot) => slot.contains(focused));
  const leaving = slots.filter((slot) => !order.includes(slot));
  order.filter((card) => !slots.includes(card)).forEach((card, at) => {
    card.classList.add("arrived");
    if (leaving[at]) openedLike(leaving[at], card);
  });
  for (const slot of leaving) slot.remove();
  order.reduceRight((next, card) => (fixed.includes(card) ? card : list.insertBefore(card, next)), null);
  if (focusedAt >= 0) {
    (focused.isConnected ? focused : places[focusedAt]?.querySelector(".title a"))?.focus({ preventScroll: true });
  }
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
