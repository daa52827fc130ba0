import { createElement } from "react";
import { renderToString } from "react-dom/server";
import { App } from "./react-app.js";

process.stdout.write(`<!DOCTYPE html>${renderToString(createElement(App, { start: process.argv[2] }))}`);
