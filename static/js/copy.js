import { toast } from "./toast.js";

for (const button of document.querySelectorAll("[data-copies]")) {
  button.hidden = false;
  button.addEventListener("click", () => {
    document.getElementById(button.dataset.copies).select();
    // `navigator.clipboard` is missing on a site without HTTPS.
    if (document.execCommand("copy")) toast(button.dataset.copied);
  });
}
