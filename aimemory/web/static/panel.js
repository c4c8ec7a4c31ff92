// Conveniences only: every page works without this file.
document.documentElement.classList.add("scripted");

// A box with data-all="id" ticks every box named "id" that belongs to its form.
document.addEventListener("change", ({ target }) => {
  if (!target.dataset.all) return;
  for (const box of target.form.elements) {
    if (box.name === target.dataset.all) box.checked = target.checked;
  }
});

// Ctrl+Enter sends the form of a text area.
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && event.target.matches("textarea")) {
    event.target.form?.querySelector("button.primary")?.click();
  }
});

// A second click on a slow form must not send it twice. A download leaves the page open, so
// the form comes back by itself.
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "post" || event.defaultPrevented) return;
  if (form.ariaBusy) return event.preventDefault();
  form.ariaBusy = "true";
  setTimeout(() => (form.ariaBusy = null), 4000);
});
