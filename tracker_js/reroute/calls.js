// The browser's functions that take an address.

import { rerouted } from "./addresses.js";

/**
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

export const rerouteCalls = () => {
  reroute(window, "fetch fetchLater Request EventSource WebSocket Worker SharedWorker open");
  reroute(XMLHttpRequest.prototype, "open", 1);
  reroute(Navigator.prototype, "sendBeacon");
  reroute(window.ServiceWorkerContainer?.prototype, "register");
  reroute(History.prototype, "pushState replaceState", 2);
};
