// Enter submits the proposal, except in the film box, where it finds.
document.querySelector(".find-film input").addEventListener("keydown", (event) => {
  // While an input method is composing, Enter picks its characters. Safari says so only by the code.
  if (event.key !== "Enter" || event.isComposing || event.keyCode === 229) return;
  event.preventDefault();
  event.target.form.elements.find.click();
});
