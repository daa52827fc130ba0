// Keeps each site's progress current, and loads the page again once a change of sites has taken effect.

const isChanging = document.querySelector("#sites[data-changing]");

async function update() {
  const { current, sites } = await (await fetch("/_footpath/home/progress")).json();
  if (isChanging && current) location.reload();
  for (const shown of document.querySelectorAll("#sites [data-site]")) {
    const state = sites[shown.dataset.site];
    if (state) [shown.dataset.kind, shown.textContent] = [state.kind, state.text];
  }
}

// A request fails while Footpath is stopped, and the next one makes up for it.
setInterval(() => document.hidden || update().catch(() => {}), isChanging ? 500 : 3000);
