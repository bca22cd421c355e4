"""Running a command on a store in this process, and reading what it wrote."""

import html
import json
import re

import pypdf
from click.testing import CliRunner

from phasewatch.cli.main import main


def invoke(*arguments, program=main):
    return CliRunner().invoke(program, list(map(str, arguments)), catch_exceptions=False)


def run(store, *arguments, exit_code=0, program=main):
    result = invoke(*arguments, "--store", store.folder, program=program)
    assert result.exit_code == exit_code, result.output
    return result.output


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def words(path):
    """The text of an HTML page, with single blanks."""
    body = path.read_text().partition("<body")[2].partition(">")[2]
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", body)).split())


def pdf_pages(path):
    return [" ".join(page.extract_text().split()) for page in pypdf.PdfReader(path).pages]
