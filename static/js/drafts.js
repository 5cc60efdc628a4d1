// What is typed into the review form stays in this tab until it is saved or cancelled, or its member is signed out.

// The lock is saved on its own, and the rest are not the member's work.
const NOT_KEPT = ["csrfmiddlewaretoken", "author", "next", "private", "shown_private", "shown_viewings", "cancel"];

const { member } = document.getElementById("toast").dataset;
const keyFor = (name) => `review ${name}`;
const controlsOf = (form) => [...form.elements].filter(({ name }) => name && !NOT_KEPT.includes(name));
const nameOf = (control) => control.name + (control.dataset.shown ?? "");
const propertyOf = (control) => (control.type === "checkbox" ? "checked" : "value");

function keep(form) {
  const values = controlsOf(form).map((control) => [nameOf(control), control[propertyOf(control)]]);
  sessionStorage.setItem(keyFor(form.dataset.draft), JSON.stringify(Object.fromEntries(values)));
}

function restore(form) {
  const draft = form && JSON.parse(sessionStorage.getItem(keyFor(form.dataset.draft)));
  if (!draft) return;
  for (const control of controlsOf(form)) {
    if (nameOf(control) in draft) control[propertyOf(control)] = draft[nameOf(control)];
  }
  form.querySelector(".draft-note").hidden = false;
}

// This also clears the drafts of list notes, so that the browser's next user finds nothing.
if (sessionStorage.getItem("member") !== member) {
  sessionStorage.clear();
  sessionStorage.setItem("member", member);
}
for (const notice of document.querySelectorAll("[data-saved-draft]")) {
  sessionStorage.removeItem(keyFor(notice.dataset.savedDraft));
}
restore(document.querySelector("form.record"));

document.addEventListener("htmx:afterSwap", ({ target }) => {
  if (target.id !== "editor") return;
  restore(target.querySelector("form.record"));
  target.querySelector("textarea").focus();
});

document.addEventListener("input", ({ target }) => {
  if (target.form?.matches(".record") && !NOT_KEPT.includes(target.name)) keep(target.form);
});

document.addEventListener("submit", ({ target, submitter }) => {
  if (target.matches(".record") && submitter?.name === "cancel") sessionStorage.removeItem(keyFor(target.dataset.draft));
});
