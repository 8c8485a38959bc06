"""JSON, JSON Lines and XML, with the line of any fault."""

import json
from collections.abc import Callable, Iterator
from typing import Any
from xml.parsers import expat

from wordvec_spark.formats import text
from wordvec_spark.formats.text import Source

MAX_XML_DEPTH = 100


def is_json_lines(start: bytes) -> bool:
    """Whether the first line is a whole JSON object, or begins one that outruns `start`."""
    first, *rest = start.lstrip().splitlines() or [b""]
    try:
        return isinstance(json.loads(first), dict)
    except (ValueError, RecursionError):
        return first.startswith(b'{"') and not rest


def json_lines(
    source: Source, size: int = text.CHUNK_BYTES
) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each line's byte offset and object."""
    for chunk in text.line_chunks(source, size):
        end = chunk.offset
        for line in chunk.data.splitlines(keepends=True):
            offset, end = end, end + len(line)
            if line.isspace():
                continue
            try:
                record = json.loads(line)
            except (ValueError, RecursionError) as error:
                source.bad_record(None, _json_fault(error), offset)
                continue
            if isinstance(record, dict):
                yield offset, record
            else:
                source.bad_record(None, "a JSON object is expected on each line.", offset)


def json_document(source: Source) -> Any:
    try:
        return json.loads(b"".join(chunk.data for chunk in text.chunks(source, text.AFTER_SPACE)))
    except (ValueError, RecursionError) as error:
        source.fail(getattr(error, "lineno", None), _json_fault(error))


def _json_fault(error: Exception) -> str:
    if isinstance(error, RecursionError):
        return "the JSON is nested too deeply."
    return f"not valid JSON ({getattr(error, 'msg', error)})."


def parse_xml(
    source: Source,
    on_start: Callable[[str, dict[str, str], int], None],
    on_end: Callable[[str], None],
    on_text: Callable[[str], None],
) -> None:
    """Stream an XML file to the handlers. `on_start` is given the line number too."""
    parser = expat.ParserCreate(None if source.is_utf8 else "utf-8")
    parser.buffer_text = True
    depth = 0

    def start(name: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        depth += 1
        if depth > MAX_XML_DEPTH:
            source.fail(parser.CurrentLineNumber, f"nested deeper than {MAX_XML_DEPTH} elements.")
        on_start(name, attributes, parser.CurrentLineNumber)

    def end(name: str) -> None:
        nonlocal depth
        depth -= 1
        on_end(name)

    def refuse_entity(name: str, *_: object) -> None:
        source.fail(parser.CurrentLineNumber, f"declares the entity {name!r}; none are allowed.")

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.EntityDeclHandler = on_text, refuse_entity
    try:
        with text.open_text(source) as stream:
            block = stream.read(1 << 20).lstrip()
            while block:
                parser.Parse(block)
                block = stream.read(1 << 20)
        parser.Parse(b"", True)
    except expat.ExpatError as error:
        source.fail(error.lineno, f"not well-formed XML ({expat.ErrorString(error.code)}).")
    except (LookupError, ValueError) as error:
        source.fail(1, f"cannot be read in the encoding that it declares ({error}).")
