"""The fonts that a figure's words need: matplotlib's own, and then the system's."""

from collections.abc import Iterator
from contextlib import suppress

from ml.refusal import Refusal

OWN = "DejaVu Sans"


def families_for(words: str) -> list[str]:
    """Refuses rather than draw a letter as an empty box."""
    from matplotlib import font_manager

    own = font_manager.get_font(font_manager.findfont(OWN)).get_charmap()
    lacking, families = {ord(it) for it in words if it.isprintable()} - own.keys(), [OWN]
    for path, family, has in sorted(_offers(lacking), key=_preference) if lacking else ():
        if has & lacking:
            if path not in {font.fname for font in font_manager.fontManager.ttflist}:
                font_manager.fontManager.addfont(path)  # its own list is made only once
            families.append(family)
            lacking -= has
    if letters := "".join(filter(str.isalpha, map(chr, sorted(lacking)))):
        raise Refusal(
            f"The server has no font for “{letters[:10]}”. Take the SVG, or install one there: "
            "on Debian and Ubuntu, the packages fonts-noto-core and fonts-noto-cjk."
        )
    return families


def _offers(letters: set[int]) -> Iterator[tuple[str, str, set[int]]]:
    """Each plain font of the system that has some of these letters."""
    from matplotlib import font_manager, ft2font

    for path in sorted(font_manager.findSystemFonts()):
        with suppress(OSError, RuntimeError):  # not a font that FreeType can read
            font = ft2font.FT2Font(path)
            is_plain = font.style_flags == ft2font.StyleFlags.NORMAL
            is_stand_in = "lastresort" in font.family_name.lower().replace(" ", "")
            has = {it for it in letters if font.get_char_index(it)}
            if has and is_plain and font.scalable and not is_stand_in:
                yield path, font.family_name, has


def _preference(offer: tuple[str, str, set[int]]) -> tuple[int, bool]:
    _, family, has = offer
    return -len(has), "Sans" not in family
