"""A theme with no background of its own, which reads on light and dark terminals alike."""

from dataclasses import replace

from textual.theme import BUILTIN_THEMES

_ANSI = BUILTIN_THEMES["ansi-dark"]
_MARKS = {"block-cursor": "reverse", "block-cursor-blurred": "bold underline", "input-cursor": "reverse"}

TERMINAL_THEME = replace(
    _ANSI,
    name="terminal",
    variables={
        **_ANSI.variables,
        **{f"{part}-{side}": "ansi_default" for part in _MARKS for side in ("foreground", "background")},
        **{f"{part}-text-style": style for part, style in _MARKS.items()},
        **{f"scrollbar-background{state}": "ansi_default" for state in ("", "-hover", "-active")},
        **{f"scrollbar{state}": "ansi_bright_black" for state in ("", "-hover", "-active")},
        "block-hover-background": "ansi_default",
        "footer-key-foreground": "ansi_default",
    },
)
