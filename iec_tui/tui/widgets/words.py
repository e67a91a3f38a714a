"""Text that is sent to the terminal only when it changes."""

from rich.text import Text
from textual.widgets import Static

from iec_tui.display import printable


class Words(Static):
    _shown = Text()

    def show(self, text: Text | str) -> None:
        """A string is shown as it is: never as markup, and never with a control character."""
        text = Text(printable(text)) if isinstance(text, str) else text
        if text != self._shown or text.style != self._shown.style:
            self._shown = text
            self.update(text, layout=self.styles.auto_dimensions)


def spread(left: Text, right: Text, width: int, fill: Text | None = None) -> Text:
    """`left` and `right` at either end of a line, where `left` gives way."""
    left, fill = left.copy(), fill or Text(" ")
    left.truncate(max(width - right.cell_len, 1), overflow="ellipsis")
    return Text.assemble(left, (fill.plain * (width - left.cell_len - right.cell_len), fill.style), right)
