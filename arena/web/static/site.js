// A page of `arena serve`.
import "cells";
import "live";

// Back brings a page's menus back as they were left, which is not what its list shows.
addEventListener("pageshow", () => document.querySelector(".filters")?.reset());

addEventListener("refreshed", ({ detail: page }) => {
  for (const menu of document.querySelectorAll(".filters select")) {
    const fresh = page.querySelector(`select[name=${menu.name}]`), chosen = menu.value;
    if (fresh.innerHTML === menu.innerHTML) continue; // so an open menu stays open
    menu.replaceChildren(...fresh.children);
    menu.value = chosen;
  }
});
