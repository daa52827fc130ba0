"""The sample site's pictures: small SVG scenes, each varied by a seed."""

import math
from collections.abc import Callable, Sequence
from random import Random

WIDTH, HEIGHT = 1200, 600

_SEA = ("#58b7c0", "#3297ab", "#1d7591", "#135672", "#0c3b55")
_ROCK = ("#e9b872", "#d98f52", "#f1d6a4", "#b9633f", "#8a4636", "#d9a066", "#5d3434", "#3b2830")
_SHIP = (
    '<path d="M-8-112v58M-24-94h32M74-20l16-46 18 46" stroke="#f6efe2" stroke-width="4" fill="none"/>'
    '<path d="M-70-18v-26h16v-24h62v24h34v26z" fill="#f6efe2"/><path d="M16-44v-30h16l3 30z" fill="#f0b65a"/>'
    '<path d="M-47-57h48M-60-33h92" stroke="#0c3b55" stroke-width="7" stroke-dasharray="9 5"/>'
    '<path d="M-124-32l70 10h168l-8 46H-88z" fill="#d4553a"/>'
)


def draw(scene: str, seed: str) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" '
        f'preserveAspectRatio="xMidYMid slice">{_SCENES[scene](Random(seed))}</svg>'
    )


def _sky(top: str, bottom: str) -> str:
    return (
        f'<linearGradient id="s" x2="0" y2="1"><stop stop-color="{top}"/><stop offset=".7" stop-color="{bottom}"/>'
        f'</linearGradient><rect width="{WIDTH}" height="{HEIGHT}" fill="url(#s)"/>'
    )


def _sun(x: int, y: int, colour: str = "#fbe3a8") -> str:
    return "".join(
        f'<circle cx="{x}" cy="{y}" r="{radius}" fill="{colour}" opacity="{opacity}"/>'
        for radius, opacity in ((130, 0.08), (90, 0.14), (54, 1))
    )


def _bands(random: Random, colours: Sequence[str], top: int, gap: int, swell: int, step: int, tilt: int = 0) -> str:
    """Wavy layers, each filled down to the bottom edge."""
    layers = []
    for number, colour in enumerate(colours):
        level, start = top + number * gap, -random.randrange(step, 2 * step)
        curves = []
        for turn, x in enumerate(range(start, WIDTH + step, step)):
            y = round(level + tilt * (x / WIDTH - 0.5) + (-1) ** turn * swell * random.uniform(0.3, 1))
            curves.append(f"S{x - step // 2} {y} {x} {y}")
        layers.append(f'<path d="M{start - step} {HEIGHT}V{level}{"".join(curves)}V{HEIGHT}z" fill="{colour}"/>')
    return "".join(layers)


def _peaks(random: Random, foot: int, height: int, light: str, shade: str, start: int = 0) -> str:
    peaks = []
    for x in range(start, WIDTH + 100, 170):
        top, half = foot - round(height * random.uniform(0.5, 1)), random.randint(150, 230)
        ridge = f"{x - 18} {(top + foot) // 2} {x + 30} {foot}"
        peaks.append(
            f'<path d="M{x - half} {foot} {x} {top} {x + half} {foot}z" fill="{light}"/>'
            f'<path d="M{x} {top} {ridge}H{x + half}z" fill="{shade}"/>'
        )
    return "".join(peaks)


def _afloat(random: Random, x: int, level: int, scale: float, gap: int) -> str:
    return (
        _bands(random, _SEA[:1], level, 0, 4, 70)
        + f'<g transform="translate({x} {level + gap - 4}) scale({scale})">{_SHIP}</g>'
        + _bands(random, _SEA[1:], level + gap, gap, 9, 110)
    )


def _horizon(random: Random) -> str:
    islands = _peaks(random, 425, 130, "#2d647a", "#1f4d66", start=860)
    return _sky("#081f33", "#22697f") + _sun(1010, 250) + islands + _afloat(random, 850, 420, 0.8, 30)


def _ship(random: Random) -> str:
    sky = _sky("#f3b98a", "#fcebd0") + _sun(random.randint(820, 980), 210, "#fff8e6")
    return sky + _afloat(random, random.randint(480, 640), 350, 1.7, 48)


def _sea(random: Random) -> str:
    return (
        _sky("#a5d8dd", "#f4f1de")
        + _sun(random.randint(300, 900), 190, "#fff")
        + _bands(random, _SEA, 250, 70, 30, 170)
    )


def _strata(random: Random) -> str:
    return _sky("#f8e6c6", "#f3cf9b") + _bands(random, _ROCK, 130, 58, 26, 260, tilt=random.choice((-170, 170)))


def _ice(random: Random) -> str:
    far, near = _peaks(random, 430, 330, "#cfe2ef", "#a3c2dc", -80), _peaks(random, 450, 240, "#fff", "#b7d5e8")
    return _sky("#4f7fb5", "#e3d9e8") + far + near + _bands(random, _SEA[1:], 438, 45, 6, 120)


def _coast(random: Random) -> str:
    x = random.randint(700, 860)
    lighthouse = (
        f'<g transform="translate({x} 300)"><path d="M0-142-520-215v130z" fill="#fff" opacity=".3"/>'
        '<path d="M-24 0l9-128h30L24 0z" fill="#fffaf0"/><path d="M-21-40l2-30h38l2 30zM-19-154 0-174l19 20z" '
        'fill="#d4553a"/><path d="M-12-154h24v26h-24z" fill="#f0b65a"/>'
        '<path d="M-260 170-150 50l50-14 40-40H90l110 30 400-30v200z" fill="#35575a"/>'
        '<path d="M-60-4-20 90l-60 90h-180l110-130 50-14z" fill="#4d7570"/></g>'
    )
    sky = _sky(*random.choice((("#e9967a", "#fbe6bd"), ("#78b9d0", "#f6efd8"), ("#8583b8", "#f8d2b4"))))
    far = _bands(random, _SEA[:1], 370, 0, 3, 80)
    return (
        sky
        + _sun(random.randint(260, 440), 310, "#fff6dc")
        + far
        + lighthouse
        + _bands(random, _SEA[1:], 425, 48, 10, 120)
    )


def _contours(random: Random) -> str:
    x, y, hue = random.randint(420, 780), random.randint(240, 360), random.choice((165, 185, 205))
    phases = [random.uniform(0, math.tau) for _ in range(2)]
    rings = [f'<rect width="{WIDTH}" height="{HEIGHT}" fill="hsl({hue} 60% 14%)"/>']
    for ring in range(11, 0, -1):
        points = []
        for corner in range(16):
            angle = corner * math.tau / 16
            wobble = 0.16 * math.sin(3 * angle + phases[0] + ring / 6) + 0.09 * math.sin(5 * angle + phases[1])
            radius = ring * 42 * (1 + wobble)
            points.append((round(x + 1.5 * radius * math.cos(angle)), round(y + radius * math.sin(angle))))
        # Curves from midpoint to midpoint, with the corners as control points, close without a kink.
        middles = [
            f"{(a + c) // 2} {(b + d) // 2}" for (a, b), (c, d) in zip(points, points[1:] + points[:1], strict=True)
        ]
        curves = "".join(f"Q{a} {b} {middle}" for (a, b), middle in zip(points, middles, strict=True))
        fill = f"hsl({hue - (11 - ring) * 4} 45% {74 - ring * 5}%)"
        rings.append(f'<path d="M{middles[-1]}{curves}" fill="{fill}" stroke="#fff4" stroke-width="2"/>')
    return "".join(rings)


_SCENES: dict[str, Callable[[Random], str]] = {
    "horizon": _horizon,
    "ship": _ship,
    "sea": _sea,
    "strata": _strata,
    "ice": _ice,
    "coast": _coast,
    "contours": _contours,
}
