"""`.txt`: rows of `#` for wall and `.` for floor."""

from pathlib import Path

from fastgen.formats.atomic import replacing
from fastgen.formats.stream import Stream
from fastgen.packing import to_text


def write(path: Path, stream: Stream) -> None:
    with replacing(path) as file:
        file.writelines(to_text(rows, stream.width) for rows in stream.rows())
