// A double click acts once. This is a plain script, which runs before the page is shown: the second half of a double
// click may land on the page that the first half asked for.
{
  const DOUBLE_CLICK = 500;
  // A download, or a request that was stopped, leaves the page in place, and its form must work again.
  const SENDING_FOR = 10000;

  // The second half would undo the first, or fall on whatever has just taken its place.
  let lastClick = 0;
  document.addEventListener("click", (event) => {
    const isSecond = event.detail > 1 && event.timeStamp - lastClick < DOUBLE_CLICK;
    const button = event.target.closest("button");
    if (isSecond && button?.form && button.type === "submit") event.preventDefault();
    lastClick = event.timeStamp;
  }, true);

  // On the window, so that it comes after the scripts that send a form themselves.
  let sent = null;
  addEventListener("submit", (event) => {
    const form = event.target;
    if (event.defaultPrevented || form.getAttribute("method") !== "post") return;
    const entries = [...new FormData(form, event.submitter)];
    const fields = JSON.stringify(entries.map(([name, value]) => [name, value.name ?? value]));
    if (sent?.form === form && sent.fields === fields && event.timeStamp - sent.at < SENDING_FOR) event.preventDefault();
    else sent = { form, fields, at: event.timeStamp };
  });
  addEventListener("pageshow", () => (sent = null));
}
