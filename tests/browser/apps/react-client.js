import { createElement } from "react";
import { hydrateRoot } from "react-dom/client";
import { App } from "./react-app.js";

window.hydrate = () => hydrateRoot(document, createElement(App, { start: location.pathname }));
if (!location.search.includes("late")) window.hydrate();
