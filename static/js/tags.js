// A click on an offered tag adds it to the mark's tags.

document.addEventListener("click", ({ target }) => {
  if (!target.matches?.("button[data-tag]")) return;
  const field = target.form.elements.tags;
  const tags = field.value.split(/[,，]/).map((tag) => tag.trim());
  field.value = [...new Set([...tags, target.textContent])].filter(Boolean).join(", ");
  field.dispatchEvent(new Event("input", { bubbles: true }));
});
