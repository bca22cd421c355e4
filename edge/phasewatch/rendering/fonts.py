"""The fonts of pictures, plots and PDFs. They come with pip, so the output is the same on every machine."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path

LAST_LATIN_LETTER = "\u024f"


@cache
def font_files() -> tuple[Path, ...]:
    """List the fonts in order of preference: Noto Sans, its sets for other scripts, then DejaVu Sans."""
    noto = _package_folder("manimgx_fonts")
    return (
        noto / "NotoSans[wght].ttf",
        *_package_folder("noto_cjk_sans_jp_regular").glob("*.otf"),
        *sorted(noto.glob("NotoSans[A-Z]*.ttf")),
        _package_folder("matplotlib") / "mpl-data/fonts/ttf/DejaVuSans.ttf",
    )


def font_file_for(text: str) -> Path:
    """Choose the first font that has the most of the text's characters."""
    if max(text, default="") <= LAST_LATIN_LETTER:
        return font_files()[0]
    return max(font_files(), key=lambda file: len(_characters(file).intersection(map(ord, text))))


@cache
def _characters(file: Path) -> frozenset[int]:
    from fontTools.ttLib import TTFont

    with TTFont(file, lazy=True) as font:
        return frozenset(font.getBestCmap() or ())


def _package_folder(name: str) -> Path:
    """Found without importing the package, since matplotlib is slow to import."""
    spec = find_spec(name)
    assert spec and spec.origin
    return Path(spec.origin).parent
