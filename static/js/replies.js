// Reply forms that open in place, and the choice of members after an @.

const AT_NAME = /(?<![A-Za-z0-9])[@＠]([\p{L}\p{N}_.-]{0,40})$/u;
const PAUSE = 150;

const nameBeingTyped = (field) => AT_NAME.exec(field.value.slice(0, field.selectionStart));
const choicesOf = (field) => field.form.querySelector(".mention-choices");

async function offerMembers(field) {
  const name = nameBeingTyped(field)?.[1];
  const url = `${field.dataset.mentions}?${new URLSearchParams({ q: name })}`;
  const response = name !== undefined && (await fetch(url, { redirect: "error" }).catch(() => null));
  const html = response?.ok ? await response.text() : "";
  if (nameBeingTyped(field)?.[1] === name) choicesOf(field).innerHTML = html;
}

let timer;
document.addEventListener("input", ({ target }) => {
  if (!target.dataset.mentions) return;
  clearTimeout(timer);
  timer = setTimeout(offerMembers, PAUSE, target);
});

document.addEventListener("click", ({ target }) => {
  const choice = target.closest(".mention-choices button");
  if (!choice) return;
  const field = choice.form.elements.text;
  const start = nameBeingTyped(field)?.index ?? field.selectionStart;
  field.setRangeText(`@${choice.value} `, start, field.selectionStart, "end");
  field.focus();
  choicesOf(field).replaceChildren();
});

// Asking for a form that is open would replace what has been typed into it.
document.addEventListener("htmx:beforeRequest", (event) => {
  const field = event.detail.target.matches(".reply-slot") && event.detail.target.querySelector("textarea");
  if (field && field.value !== field.defaultValue) {
    event.preventDefault();
    field.focus();
  }
});

document.addEventListener("htmx:afterSwap", ({ target }) => {
  const field = target.matches(".reply-slot") && target.querySelector("textarea");
  if (field) field.selectionStart = field.value.length;
});

document.addEventListener("reset", ({ target }) => {
  const slot = target.closest(".reply-slot");
  slot?.previousElementSibling.querySelector("a").focus();
  slot?.replaceChildren();
});
