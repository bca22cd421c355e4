"""HTML pages: one style, and escaped text."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jinja2

from phasewatch.rendering.encoding import data_uri, figure_bytes

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TEMPLATES = Path(__file__).with_name("templates")


def render(template_path: Path, **context: Any) -> str:
    """Fill a template, which may extend base.html."""
    return _environment(template_path.parent).get_template(template_path.name).render(context)


def figure_uri(figure: "Figure") -> str:
    return data_uri(figure_bytes(figure, "png", dpi=150), "png")


@cache
def _environment(folder: Path) -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.FileSystemLoader([folder, TEMPLATES]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
