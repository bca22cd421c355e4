"""Running a command on a store in this process, and reading what it wrote."""

import html
import re

import pypdf
from click.testing import CliRunner

from phasewatch.cli.main import main


def run(store, *arguments, status=0):
    result = CliRunner().invoke(
        main, [*map(str, arguments), "--store", str(store.folder)], catch_exceptions=False
    )
    assert result.exit_code == status, result.output
    return result.output


def words(path):
    """The text of an HTML page, with single blanks."""
    body = path.read_text().partition("<body")[2].partition(">")[2]
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", body)).split())


def pdf_pages(path):
    return [" ".join(page.extract_text().split()) for page in pypdf.PdfReader(path).pages]
