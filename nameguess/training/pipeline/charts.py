"""The loss curve as a picture that needs no server."""

from base64 import b64encode
from collections.abc import Sequence

WIDTH, HEIGHT, MARGIN = 640, 320, 50


def loss_curve(losses: Sequence[Sequence[float]]) -> str:
    """A data URL of an SVG chart, from (step, loss) pairs."""
    last, top = max(step for step, _ in losses), max(loss for _, loss in losses) or 1
    right, bottom = WIDTH - MARGIN / 2, HEIGHT - MARGIN
    points = " ".join(
        f"{MARGIN + (right - MARGIN) * step / last:.1f},{bottom - (bottom - MARGIN / 2) * loss / top:.1f}"
        for step, loss in losses[:: len(losses) // WIDTH + 1]
    )
    svg = f"""<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}" font-family="sans-serif">
        <rect width="100%" height="100%" fill="white"/>
        <path d="M{MARGIN},{MARGIN / 2} V{bottom} H{right}" fill="none" stroke="gray"/>
        <polyline points="{points}" fill="none" stroke="royalblue" stroke-width="2"/>
        <g text-anchor="end" font-size="13">
          <text x="{MARGIN - 6}" y="{MARGIN / 2 + 5}">{top:.2f}</text>
          <text x="{MARGIN - 6}" y="{HEIGHT / 2}">loss</text>
          <text x="{MARGIN - 6}" y="{bottom + 5}">0</text>
          <text x="{right}" y="{bottom + 20}">step {last:g}</text>
        </g></svg>"""
    return f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"
