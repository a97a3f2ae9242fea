"""The files of a request, as one upload."""

import io
import re
import zipfile

from flask import request

from grader.service.web.common import stop

_LONGEST_NAME = 200


def uploaded_work() -> tuple[str, bytes]:
    """Its name and content. Several files become one zip, which is the same for the same files."""
    sent = [file for file in request.files.getlist("file") if file.filename]
    files = {_plain(file.filename or ""): file.read() for file in sent}
    if not files:
        stop(400, "no_file", "send the submission as the multipart field `file`, with a file name")
    if len(files) < len(sent):
        stop(400, "same_name")
    if len(files) == 1:
        return files.popitem()
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name in sorted(files):
            archive.writestr(zipfile.ZipInfo(name), files[name])
    stems = "+".join(name.rpartition(".")[0] or name for name in sorted(files))
    return f"{stems[:60]}.zip", buffer.getvalue()


def _plain(filename: str) -> str:
    name = re.split(r"[/\\]", filename)[-1].replace("\0", "")[-_LONGEST_NAME:]
    return name.encode(errors="replace").decode() or "submission.py"
