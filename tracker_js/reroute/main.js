// Sends the requests that a site's scripts make to the origin's address to the proxy. The page gets it before its
// first script, and only where the two addresses differ.
// It changes where a request goes, and never data that the site could save.

import { rerouted, tag } from "./addresses.js";
import { rerouteNavigations } from "./navigations.js";
import { rerouteResources } from "./resources.js";

/**
 * Wraps browser functions that take an address.
 * A Proxy keeps the function's name, constants and prototype, so `instanceof` and subclasses still work.
 * @param {any} owner
 * @param {string} names separated by spaces
 * @param {number} place which argument is the address
 */
const reroute = (owner, names, place = 0) => {
  /** @param {unknown[]} given */
  const changed = (given) => given.map((value, at) => (at === place ? rerouted(value) : value));
  for (const name of names.split(" ").filter((name) => owner?.[name])) {
    owner[name] = new Proxy(owner[name], {
      apply: (original, self, given) => Reflect.apply(original, self, changed(given)),
      construct: (original, given, made) => Reflect.construct(original, changed(given), made),
    });
  }
};

// The tag stands among the site's own nodes, where a framework that hydrates them would not expect it.
tag.remove();

// Turbo and htmx run a page's scripts again in the same window.
const STARTED = Symbol.for("footpath.reroute");
if (!(STARTED in window)) {
  Object.defineProperty(window, STARTED, {});
  reroute(window, "fetch fetchLater Request EventSource WebSocket Worker SharedWorker open");
  reroute(XMLHttpRequest.prototype, "open", 1);
  reroute(Navigator.prototype, "sendBeacon");
  reroute(window.ServiceWorkerContainer?.prototype, "register");
  reroute(History.prototype, "pushState replaceState", 2);
  rerouteNavigations();
  rerouteResources();
}
