// Keeps the choice of light or dark from page to page. It runs inline, before anything is painted.
try {
  const box = document.querySelector(".theme"), system = matchMedia("(prefers-color-scheme: dark)");
  const KEY = "arena-theme", store = localStorage;
  const show = () => (box.checked = store.getItem(KEY) === (system.matches ? "light" : "dark"));
  box.addEventListener("change", () => {
    if (box.checked) store.setItem(KEY, system.matches ? "light" : "dark");
    else store.removeItem(KEY);
  });
  system.addEventListener("change", show);
  for (const event of ["pageshow", "storage"]) addEventListener(event, show);
  show();
} catch {
  // A notebook's frame has no storage. The switch still works there.
}
