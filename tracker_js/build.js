// Bundles the tracker and the panel into dist/, which is committed so that installing needs no Node.js.
// With --check it writes nothing, and fails if dist/ is stale.

import { readFile, writeFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { build, transform } from "esbuild";
import { minify } from "terser";

/** @param {string} path */
const here = (path) => fileURLToPath(new URL(path, import.meta.url));

const css = await transform(await readFile(here("panel/panel.css")), { loader: "css", minify: true });

for (const name of ["tracker", "panel"]) {
  // The tracker is a classic script, which imports the others as modules.
  const module = name !== "tracker";
  const bundle = await build({
    entryPoints: [here(`${name}/main.js`)],
    bundle: true,
    write: false,
    format: "esm",
    target: "es2022",
    minifySyntax: true,
    define: { PANEL_CSS: JSON.stringify(css.code.trim()) },
  });
  // Terser's output gzips smaller than esbuild's own.
  const source = module ? bundle.outputFiles[0].text : `(() => {${bundle.outputFiles[0].text}})()`;
  const { code = "" } = await minify(source, { module, ecma: 2020, compress: { passes: 3 } });
  const file = here(`dist/${name}.js`);
  if (!process.argv.includes("--check")) {
    await writeFile(file, code);
    console.log(`${name}.js: ${code.length} bytes, ${gzipSync(code, { level: 9 }).length} gzipped`);
  } else if (code !== (await readFile(file, "utf8"))) {
    console.error(`tracker_js/dist/${name}.js is stale: run ./run build`);
    process.exitCode = 1;
  }
}
