// Draws each element that has a Plotly figure as JSON in `data-figure`, in the colours of the page around it.
// Load it after Plotly. It defines `drawCharts(root)`, for content that arrives later.
(() => {
  const PALETTE = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#999999"];
  const MARKUP = new Set(["hovertemplate", "texttemplate"]);
  const ENTITIES = { "&": "&amp;", "<": "&lt;", ">": "&gt;", "\n": "<br>" };

  // Plotly reads tags in every label, links among them, and page names come from strangers.
  const asText = (key, value) =>
    typeof value === "string" && !MARKUP.has(key) ? value.replace(/[&<>\n]/g, (found) => ENTITIES[found]) : value;

  function theme(element) {
    const { color, fontFamily } = getComputedStyle(element);
    const axis = { gridcolor: "#8883", linecolor: "#8886", zerolinecolor: "#8886", automargin: true };
    return {
      layout: {
        colorway: PALETTE,
        font: { color, family: fontFamily, size: 13 },
        paper_bgcolor: "#0000",
        plot_bgcolor: "#0000",
        margin: { t: 16, r: 16, b: 48, l: 56 },
        xaxis: { ...axis, title: { standoff: 10 } },
        yaxis: { ...axis, title: { standoff: 10 } },
      },
    };
  }

  function drawCharts(root = document) {
    for (const element of root.querySelectorAll("[data-figure]")) {
      if (element.closest("details:not([open])")) continue; // it has no width yet
      const { data, layout } = JSON.parse(element.dataset.figure, asText);
      const config = { responsive: true, displayModeBar: false };
      Plotly.react(element, data, { height: 380, ...layout, template: theme(element) }, config);
    }
  }

  globalThis.drawCharts = drawCharts;
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => drawCharts());
  drawCharts();
})();
