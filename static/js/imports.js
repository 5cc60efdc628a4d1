const input = document.getElementById("file");
const zone = input.closest(".drop");

// Said before the upload, which for such a file is slow.
function checkSize() {
  const problem = input.files[0]?.size > input.dataset.megabytes * 2 ** 20 ? input.dataset.tooLarge : "";
  input.setCustomValidity(problem);
  document.getElementById("file-error").textContent = problem;
}
input.addEventListener("change", checkSize);

// The whole page takes the file: dropped beside the zone, it would open in place of the page.
document.addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  zone.classList.add("over");
});
document.addEventListener("dragleave", () => zone.classList.remove("over"));
document.addEventListener("drop", (event) => {
  zone.classList.remove("over");
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  const first = new DataTransfer();
  first.items.add(event.dataTransfer.files[0]);
  input.files = first.files;
  checkSize();
});
