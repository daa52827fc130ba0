// Bundles each folder that has a main.js into proxy/static/, which is committed so that installing needs no Node.js.
// With --check it writes nothing, and fails if proxy/static/ is stale. Names as arguments choose the folders.

import { existsSync, readdirSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { build, transform } from "esbuild";
import { minify } from "terser";

/** @param {string} path */
const here = (path) => fileURLToPath(new URL(path, import.meta.url));

/** @type {import("esbuild").Plugin} */
const cssAsText = {
  name: "css-as-text",
  setup: (bundler) =>
    bundler.onLoad({ filter: /\.css$/ }, async ({ path }) => {
      const { code } = await transform(await readFile(path), { loader: "css", minify: true });
      return { contents: code.trim(), loader: "text" };
    }),
};

const chosen = process.argv.slice(2).filter((word) => !word.startsWith("--"));
const folders = readdirSync(here(".")).filter((name) => existsSync(here(`${name}/main.js`)));

for (const name of chosen.length ? chosen : folders) {
  // The proxy inserts these as classic scripts. The tracker imports the others as modules.
  const module = !["tracker", "overlay", "reroute"].includes(name);
  const bundle = await build({
    entryPoints: [here(`${name}/main.js`)],
    bundle: true,
    write: false,
    format: "esm",
    target: "es2022",
    minifySyntax: true,
    plugins: [cssAsText],
  });
  // Terser's output gzips smaller than esbuild's own.
  const source = module ? bundle.outputFiles[0].text : `(() => {${bundle.outputFiles[0].text}})()`;
  const { code = "" } = await minify(source, { module, ecma: 2020, compress: { passes: 3, inline: 1 } });
  const file = here(`../proxy/static/${name}.js`);
  if (!process.argv.includes("--check")) {
    await writeFile(file, code);
    console.log(`${name}.js: ${code.length} bytes, ${gzipSync(code, { level: 9 }).length} gzipped`);
  } else if (code !== (await readFile(file, "utf8").catch(() => ""))) {
    console.error(`proxy/static/${name}.js is stale: run ./run build`);
    process.exitCode = 1;
  }
}
