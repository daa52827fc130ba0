"""Pages laid out in ways that a panel can get wrong, and what a browser measures on them."""

from tests.rigs.origin import page

TEXT = "<p>The quick brown fox jumps over the lazy dog, and then <a href='/one'>goes home</a> for a long rest.</p>"
LONG, SHORT = (f"<h1>Title</h1>{TEXT * count}<p id=end>The end.</p>" for count in (30, 1))
MENU = "<a href='/one'>One</a> <a href='/two'>Two</a> <a href='/'>Home</a>"
FOOTER = f"<footer id=foot style='text-align: right'>Small print {MENU}</footer>"
BUTTON = "<button style='float: right'>Pay now</button>"
BAR = f"<div style='position: fixed; inset: auto 0 0; padding: 20px; background: #ccc'>Total {BUTTON}</div>"
STICKY = "body { display: flex; flex-direction: column; min-height: 100vh; margin: 0 } main { flex: 1 }"
CARD = f"<div>{TEXT * 6}</div>"
CARDS = f"<h1>Title</h1><div style='height: 1000px'>Hello</div><div id=row>{CARD * 2}<div id=end>{TEXT * 6}</div></div>"

# A style sheet and a body. On those whose names begin with "short", the footer is in sight from the start.
LAYOUTS = {
    "fixed-bar": ("body { padding-bottom: 70px }", f"<main>{LONG}</main>{FOOTER}{BAR}"),
    "fixed-bar-last": ("", f"<main>{LONG}</main>{BAR}"),
    "sticky-footer": (STICKY, f"<main>{LONG}</main>{FOOTER}"),
    "short-sticky-footer": (STICKY + "main { max-height: 90vh }", f"<main>{SHORT}{TEXT * 8}</main>{FOOTER}"),
    "short-absolute-footer": ("footer { position: absolute; top: 300px; right: 0 }", f"<main>{SHORT}</main>{FOOTER}"),
    "short-centred": ("body { display: grid; place-content: center; min-height: 97vh }", f"<main>{SHORT}</main>"),
    "grid": (
        "body { display: grid; grid-template: 'nav main' auto 'foot foot' 50px / 15% 1fr } footer { grid-area: foot }"
        "main { grid-area: main; display: grid; grid-template-columns: 1fr 1fr }",
        f"<nav>{MENU}</nav><main>{LONG}{TEXT * 30}</main>{FOOTER}",
    ),
    "row": (
        "main { display: flex } article { flex: 3 } aside { flex: 1 }",
        f"<main><article>{LONG}</article><aside>{MENU}</aside></main>{FOOTER}",
    ),
    "cards": ("#row { display: flex; gap: 20px } #row > * { flex: 1 }", f"<main>{CARDS}</main>{FOOTER}"),
    "cards-reversed": ("#row { display: flex; flex-direction: row-reverse }", f"<main>{CARDS}</main>{FOOTER}"),
    "cards-wrapping": ("#row { display: flex; flex-wrap: wrap } #row > * { flex: 1 }", f"<main>{CARDS}</main>{FOOTER}"),
    "cards-in-a-grid": (
        "#row { display: grid; grid-auto-flow: column; grid-auto-columns: 1fr }",
        f"<main>{CARDS}</main>{FOOTER}",
    ),
    "columns": (
        "main { display: flex; gap: 20px } main > * { width: 23%; flex: none }",
        f"<main><div>{LONG}</div><div>{TEXT * 30}</div></main>{FOOTER}",
    ),
    "floats": (
        "#text { float: left; width: 75% } #side { float: right; width: 20% } footer { clear: both }",
        f"<div id=text>{LONG}</div><div id=side>{MENU}</div>{FOOTER}",
    ),
    "overflow": ("", f"<main style='width: 130vw'>{LONG}</main>{FOOTER}"),
    "wide-table": ("", f"<main><div style='width: 500px'>Wide</div>{LONG}</main>{FOOTER}{BAR}"),
    "no-main": ("", f"<div>{MENU}</div><div><div>{LONG}</div></div><div id=foot>Small print {MENU}</div>"),
    "flat": ("", f"{LONG}{FOOTER}"),
    "table": ("", f"<table><tr valign=top><td width=60>{MENU}<td>{LONG}<tr><td colspan=2 id=foot>Small print</table>"),
    "fixed-height": ("html, body, main { height: 100% }", f"<main>{LONG}</main>"),
    "shell": (
        "body { display: flex; flex-direction: column; height: 100vh; margin: 0; overflow: hidden }"
        "main { flex: 1; overflow: auto }",
        f"<main>{LONG}</main><div>{BUTTON}</div>",
    ),
    "right-to-left": ("html { direction: rtl } p { max-width: 600px }", f"<main>{LONG}</main>{FOOTER}"),
}

# The pager is the end of the content, in the markup of Oscar, WordPress, DocBook and a theme that names nothing.
LISTED = f"<ol>{f'<li><article>{TEXT}</article>' * 30}</ol>"
PAGERS = {
    "oscar": "<div><nav id=end><ul class=pagination><li>Page 1 of 10 <li><a href=/two>next</a></ul></nav></div>",
    "wordpress": "<p>Showing 1 to 30</p><nav id=end class='navigation posts-navigation'><a href=/two>Older</a></nav>",
    "docbook": "<div id=end class=navfooter><a href=/one accesskey=p>Prev</a> <a href=/two accesskey=n>Next</a></div>",
    "unnamed": "<div id=end><a href='/two?page=2'>Ältere Beiträge</a></div>",
}
PAGED_LAYOUTS = {
    "pager-oscar": ("", f"<div><section>{LISTED}</section>{PAGERS['oscar']}</div>"),
    "pager-wordpress": ("", f"<div><main>{LISTED}</main></div>{PAGERS['wordpress']}{FOOTER}"),
    "pager-docbook": ("", f"<div>{LONG.replace('id=end', '')}</div>{PAGERS['docbook']}"),
    "pager-unnamed": (
        "#row { display: flex } main { flex: 3 } aside { flex: 1 }",
        f"<div id=row><main>{LISTED}</main><aside>{MENU}</aside></div>{PAGERS['unnamed']}{FOOTER}",
    ),
    "pager-of-the-footer": (
        "",
        f"<main>{LONG}</main><div><footer id=foot><a href=/two rel=next>Next</a></footer></div>",
    ),
}


# Notes errors, and where the page's elements are before the panel comes.
WITNESS = """<script>
const problems = [], before = new Map();
onerror = (message) => problems.push(message);
onunhandledrejection = ({ reason }) => problems.push(`${reason}`);
addEventListener("DOMContentLoaded", () => {
    for (const node of document.querySelectorAll("body *")) before.set(node, node.getBoundingClientRect());
    before.width = document.documentElement.clientWidth;
});
</script>"""
# A page that is drawn half parsed shifts by itself, when its heading's margin moves the body.
DRAWN_WHOLE = '<link rel="expect" href="#parsed" blocking="render">'


def laid_out(name, style, body):
    head = page(name, head=f"<style>{style}</style>{DRAWN_WHOLE}{WITNESS}").partition("<body>")[0]
    head = head.replace("device-width", "device-width, initial-scale=1")
    return f"{head}<body>{body}<template id=parsed></template></body></html>"


PAGES = {f"/{name}": laid_out(name, *parts) for name, parts in LAYOUTS.items()}
PAGED = {f"/{name}": laid_out(name, *parts) for name, parts in PAGED_LAYOUTS.items()}

# Scrolls through the page, and names the site's text and controls that the panel is ever drawn over.
COVERED = """async (panel, selector) => {
    const scroller = [document.querySelector("main"), document.scrollingElement]
        .find((box) => box && (box.scrollTop = 1) && box.scrollTop) ?? document.scrollingElement;
    const found = new Set(), range = new Range();
    for (let top = 0; top < scroller.scrollHeight; top += innerHeight * 0.9) {
        scroller.scrollTop = top;
        await new Promise(requestAnimationFrame);
        const ours = panel.getBoundingClientRect();
        for (const node of document.querySelectorAll(selector)) {
            const texts = [...node.childNodes].filter((child) => child.nodeType === 3);
            const boxes = node.matches("button") ? [node.getBoundingClientRect()]
                : texts.flatMap((text) => (range.selectNode(text), [...range.getClientRects()]));
            for (const box of boxes) {
                const [left, right] = [Math.max(box.left, ours.left), Math.min(box.right, ours.right)];
                const [top, bottom] = [Math.max(box.top, ours.top), Math.min(box.bottom, ours.bottom)];
                const over = document.elementFromPoint((left + right) / 2, (top + bottom) / 2);
                if (right - left > 1 && bottom - top > 1 && over?.matches("footpath-panel")) found.add(node.outerHTML);
            }
        }
    }
    return [...found];
}"""
REACHABLE = """(link) => {
    link.scrollIntoView({ block: "center" });
    const { x, y, width, height } = link.getBoundingClientRect();
    return link.getRootNode().elementFromPoint(x + width / 2, y + height / 2) === link;
}"""
# What has moved on the screen, or sideways or in width anywhere. Chromium also tells of what moved and came back.
SHIFTS = """() => {
    const observer = new PerformanceObserver(() => {}), slack = 1 + before.width - document.documentElement.clientWidth;
    observer.observe({ type: "layout-shift", buffered: true });
    const moved = [...before].filter(([node, box]) => ["left", "width", ...(box.top < innerHeight ? ["top"] : [])]
        .some((side) => Math.abs(node.getBoundingClientRect()[side] - box[side]) > slack));
    const shifted = observer.takeRecords().flatMap((shift) => shift.sources.map((source) => source.node));
    return [...moved.map(([node]) => node), ...shifted].map((node) => node?.nodeName);
}"""
