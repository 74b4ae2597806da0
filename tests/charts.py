"""Reads and points at a report's charts, as a test's user."""

import pandas as pd


class Chart:
    """The first chart within `selector`."""

    def __init__(self, page, selector):
        self.page, self.host = page, page.locator(f"{selector} .plot").first
        self.area = self.host.locator(".u-over")

    def ask(self, expression, argument=None):
        self.area.wait_for()
        return self.host.evaluate(f"({{plot}}, argument) => {expression}", argument)

    def series(self):
        """Its values by label, with x under "x"."""
        labels, data = self.ask("[plot.series.map(series => series.label), plot.data]")
        return dict(zip(["x", *labels[1:]], data, strict=True))

    def span(self):
        return self.ask("[plot.scales.x.min, plot.scales.x.max]")

    def width(self):
        first, last = self.span()
        return last - first

    def position(self, x):
        return {"x": self.ask("plot.valToPos(argument, 'x')", x), "y": 100}

    def drag(self, first, last):
        ends = {"source_position": self.position(first), "target_position": self.position(last)}
        self.area.drag_to(self.area, **ends, steps=4)

    def legend(self):
        cells = self.host.locator(".u-legend").locator(".u-label, .u-value").all_text_contents()
        return dict(zip(cells[::2], cells[1::2], strict=True))

    def hover(self, x):
        """The legend, with the mouse at `x`."""
        self.area.hover(position=self.position(x))
        return self.legend()


def milliseconds(time):
    return pd.Timestamp(time).timestamp() * 1000


def number(text):
    return float(text.replace(",", ""))
