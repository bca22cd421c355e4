"""Self-contained HTML pages: one style, escaped text, pictures inside."""

import base64
import io
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jinja2
from PIL import Image

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TEMPLATES = Path(__file__).with_name("templates")


def render(template_path: Path, **context: Any) -> str:
    """Fill a template, which may extend base.html."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([template_path.parent, TEMPLATES]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template(template_path.name).render(context)


def figure_uri(figure: "Figure") -> str:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=150, metadata={"Software": None})
    return _uri("png", buffer)


def picture_uri(picture: Image.Image, *, photograph: bool = False) -> str:
    """Flat colours are kept exactly; a photograph is compressed."""
    buffer = io.BytesIO()
    kind = "jpeg" if photograph else "png"
    picture.save(buffer, kind, quality=80)
    return _uri(kind, buffer)


def _uri(kind: str, buffer: io.BytesIO) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(buffer.getvalue()).decode()}"
