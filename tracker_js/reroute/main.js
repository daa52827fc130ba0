// Leads what a site's scripts ask of the origin's own address to the proxy. The page gets it before its first script,
// and only where the two addresses differ. It changes where a request goes, and never data that the site could save.

import { tag } from "./addresses.js";
import { rerouteCalls } from "./calls.js";
import { rerouteNavigations } from "./navigations.js";
import { rerouteResources } from "./resources.js";

// The tag stands among the site's own nodes, where a framework that hydrates them would not expect it.
tag.remove();

// Turbo and htmx run a page's scripts again in the same window.
const STARTED = Symbol.for("footpath.reroute");
if (!(STARTED in window)) {
  Object.defineProperty(window, STARTED, {});
  rerouteCalls();
  rerouteNavigations();
  rerouteResources();
}
