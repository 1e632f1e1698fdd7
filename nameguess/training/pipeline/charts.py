"""The loss curve as a picture that needs no server."""

from base64 import b64encode
from collections.abc import Sequence
from io import BytesIO


def loss_curve(losses: Sequence[Sequence[float]]) -> str:
    """A data URL of an SVG chart, from (step, loss) pairs."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    figure = Figure((8, 3.5), layout="constrained")
    axes = figure.subplots()
    axes.plot(*zip(*losses, strict=True), marker=".")
    axes.set(xlabel="Step", ylabel="Training loss", xlim=(0, None), ylim=(0, None))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    axes.grid(alpha=0.3)
    with rc_context({"svg.fonttype": "none"}):
        figure.savefig(svg := BytesIO(), format="svg")
    return f"data:image/svg+xml;base64,{b64encode(svg.getvalue()).decode()}"
