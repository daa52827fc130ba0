// A whole document that React renders on the server and hydrates in the browser, with a router of its own.

import { createElement as h, useEffect, useState } from "react";

export function App({ start }) {
  const [path, setPath] = useState(start);
  const [count, setCount] = useState(0);
  useEffect(() => {
    document.body.dataset.hydrated = "";
  }, []);
  const other = path === "/react/" ? "/react/two" : "/react/";
  const route = (event) => {
    event.preventDefault();
    history.pushState(null, "", other);
    setPath(other);
  };
  return h(
    "html",
    { lang: "en" },
    h("head", null, h("meta", { charSet: "utf-8" }), h("title", null, `React at ${path}`)),
    h(
      "body",
      null,
      h(
        "main",
        null,
        h("a", { href: other, onClick: route }, "Other"),
        h("a", { href: "/about" }, "About"),
        h("button", { type: "button", onClick: () => setCount(count + 1) }, `Count ${count}`),
        path === "/react/slot" && h("div", { "data-footpath-slot": "next" }, h("p", null, `Own ${count}`)),
      ),
      h("script", { src: "/react.js", async: true }),
    ),
  );
}
