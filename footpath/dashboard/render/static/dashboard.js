// Draws the charts, keeps a live page fresh and its tabs in place, fills and closes menus, and asks before a removal.
(() => {
  const result = () => document.getElementById("result");

  const load = (src) =>
    new Promise((onload, onerror) => {
      document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
    });

  // Fetched only when the menu is open, since each list takes a pass over the views.
  async function offerChoices(form) {
    const { filter, filter_value: input } = form.elements;
    const address = new URL(form.dataset.choices, location.href);
    const name = filter.value;
    address.searchParams.set("of", name);
    input.list.replaceChildren();
    const answer = await fetch(address).catch(() => {});
    const rows = answer?.ok ? (await answer.json()).tables.choices : [];
    if (filter.value !== name) return;
    // A page goes by its path, as titles may repeat.
    const options = rows.map((row) => new Option(row.name, row.value.startsWith("/") ? row.value : row.name));
    input.list.replaceChildren(...options);
    input.placeholder =
      rows
        .slice(0, 3)
        .map((row) => row.name)
        .join(", ") || "Value";
  }

  let library;
  async function draw() {
    for (const tab of result().querySelectorAll(".tabs > input")) {
      if (sessionStorage.getItem(tab.name) === tab.id) tab.checked = true;
    }
    const { plotly, charts } = result().dataset;
    if (!result().querySelector("[data-figure]:not(details:not([open]) *)")) return;
    if (library) await library.then(() => globalThis.drawCharts(result()));
    else library = load(plotly).then(() => load(charts));
  }

  // Nothing moves under someone who is typing, selecting, or going through it by keyboard.
  const isInUse = () =>
    result().querySelector(":focus-visible, :is(input:not([type=radio]), select):focus, details[open]") ||
    !getSelection().isCollapsed ||
    [...result().querySelectorAll("input:not([type=hidden])")].some((input) => input.value !== input.defaultValue);

  let last;
  async function refresh() {
    const answer = await fetch(location.href);
    const text = await answer.text();
    if (answer.status === 401 || (answer.ok && "problem" in result().dataset)) return location.reload();
    const fresh = new DOMParser().parseFromString(text, "text/html").getElementById("result");
    if (text === last || !fresh || isInUse()) return;
    last = text;
    for (const chart of result().querySelectorAll("[data-figure]")) globalThis.Plotly?.purge(chart);
    result().replaceWith(fresh);
    await draw();
  }

  function keepFresh() {
    const seconds = Number(result().dataset.refresh);
    if (!seconds) return;
    setTimeout(async () => {
      if (!document.hidden && !isInUse()) await refresh().catch(() => {});
      keepFresh();
    }, seconds * 1000);
  }

  function closeMenus(except) {
    for (const menu of document.querySelectorAll(".menu[open]")) {
      if (menu.contains(except)) continue;
      if (menu.contains(document.activeElement)) menu.querySelector("summary").focus();
      menu.open = false;
    }
  }

  addEventListener("click", (event) => closeMenus(event.target));
  addEventListener("change", ({ target }) => target.type === "radio" && sessionStorage.setItem(target.name, target.id));
  addEventListener("toggle", ({ target }) => target.matches(".fold[open]") && draw(), true);
  addEventListener("submit", (event) => {
    const question = event.target.dataset.confirm;
    if (question && !confirm(question)) event.preventDefault();
  });
  for (const form of document.querySelectorAll("[data-choices]")) {
    form.parentElement.addEventListener("toggle", ({ target }) => target.open && offerChoices(form));
    form.elements.filter.addEventListener("change", () => offerChoices(form));
  }
  addEventListener("keydown", (event) => event.key === "Escape" && closeMenus(null));
  const menu = document.querySelector(".side nav");
  menu.scrollLeft = (menu.querySelector("[aria-current]")?.offsetLeft ?? 0) - menu.clientWidth / 3;
  draw();
  keepFresh();
})();
