// Draws the charts, names countries, keeps a live page fresh and its tabs in place, and closes menus.
(() => {
  const result = () => document.getElementById("result");

  const load = (src) =>
    new Promise((onload, onerror) => {
      document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
    });

  // The browser knows the names of countries and languages, so the server sends only their codes.
  const CODES = {
    region: "#countries td > a, #conversion_by_country td > a, [data-code=country]",
    language: "#languages td > a, #conversion_by_language td > a, [data-code=language]",
  };
  function nameCodes() {
    for (const [type, places] of Object.entries(CODES)) {
      const names = new Intl.DisplayNames("en", { type });
      for (const place of document.querySelectorAll(places)) {
        const code = place.textContent;
        if (/^[a-z]{2}$/i.test(code)) place.textContent = names.of(type === "region" ? code.toUpperCase() : code);
      }
    }
  }

  let library;
  async function draw() {
    nameCodes();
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
  addEventListener("keydown", (event) => event.key === "Escape" && closeMenus(null));
  const menu = document.querySelector(".side nav");
  menu.scrollLeft = (menu.querySelector("[aria-current]")?.offsetLeft ?? 0) - menu.clientWidth / 3;
  draw();
  keepFresh();
})();
