"""What `bootsim trace` does with its arguments: a job for each image, and one output for them all."""

import argparse
import os
import sys
from collections.abc import Iterable
from pathlib import Path

from bootsim.cli.boot_options import config_from, options_from, showing_progress, status_line
from bootsim.cli.trace_job import Job, crashed, join_documents, run_guarded, run_job
from bootsim.config import repository_root
from bootsim.errors import InputError
from bootsim.render import terminal
from bootsim.render.digest import Digest, summary_lines, unused_notes, worst_status

_FORMAT_OF_SUFFIX = {".json": "json", ".xml": "junit", ".sarif": "sarif", ".html": "html", ".htm": "html"}
_OF_ONE_BOOT = ("html", "perfetto")


def run_trace(arguments: argparse.Namespace) -> int:
    jobs = _jobs(arguments)
    digests = _run_many(jobs, arguments.jobs) if len(jobs) > 1 else [_run_one(jobs[0])]
    name, is_alone = jobs[0].format, len(jobs) == 1
    text = digests[0].lines if is_alone else list(summary_lines(digests))
    if arguments.output:
        from bootsim.saving import save

        try:
            save(arguments.output, terminal.plain(text) if name == "text" else join_documents(name, digests))
        finally:  # the results are not lost if the file cannot be written, nor the file if the pipe closes
            terminal.show(text)
    elif name == "text":
        terminal.show(text)
    else:
        sys.stdout.write(join_documents(name, digests))
    sys.stdout.flush()
    if is_alone or (name != "text" and not arguments.output):  # otherwise the summary has them
        _tell(digest.error for digest in digests)
    _tell([*(digest.remark for digest in digests), *unused_notes(digests)])
    return worst_status(digests)


def _tell(messages: Iterable[str]) -> None:
    for message in filter(None, messages):
        print(f"bootsim: {terminal.printable(message)}", file=sys.stderr)


def _run_one(job: Job) -> Digest:
    with showing_progress(job.options) as options:
        # CI must find a file of results even for a bad image, or it would show the last run's.
        return (run_guarded if job.format in ("junit", "sarif", "github") else run_job)(job._replace(options=options))


def _run_many(jobs: list[Job], workers: int | None) -> list[Digest]:
    from bootsim.batch import in_parallel, usable_cores

    digests: list[Digest] = []
    with status_line() as show:
        for digest in in_parallel(run_guarded, jobs, workers or usable_cores(), crashed):
            digests.append(digest)
            show(f"{len(digests):,} of {len(jobs):,} images, {sum(d.status != 0 for d in digests):,} not ok")
    return digests


def _jobs(arguments: argparse.Namespace) -> list[Job]:
    images = list(dict.fromkeys(Path(path) for word in arguments.firmware for path in _expanded(word)))
    suffix = arguments.output.suffix.lower() if arguments.output else ""
    name = arguments.format or _FORMAT_OF_SUFFIX.get(suffix, "text")
    if name in _OF_ONE_BOOT and len(images) > 1:
        raise InputError(f"--format {name} shows one boot, and {len(images)} images are named. Run it for each.")
    if arguments.update_snapshot and not arguments.snapshot:
        raise InputError("--update-snapshot needs the file's name: add --snapshot FILE.")
    if arguments.jobs is not None and arguments.jobs < 1:
        raise InputError(f"--jobs {arguments.jobs}: it must be at least 1.")
    if arguments.root and not os.path.isdir(arguments.root):
        raise InputError(f"--root {arguments.root} is not a folder. Name the top folder of the sources.")
    config, root = config_from(arguments), arguments.root or repository_root()
    has_text = name in ("text", "junit") or arguments.output
    has_all_text = len(images) == 1 or arguments.verbose or name == "junit"
    jobs = [
        Job(
            image,
            options_from(arguments, image, config)._replace(
                calls=arguments.verbose > 1 or name == "perfetto", history=name == "html"
            ),
            name,
            root,
            _snapshot_of(image, arguments.snapshot),
            arguments.update_snapshot,
            80 if arguments.output or name != "text" else terminal.width(),
            arguments.verbose,
            "never" if not has_text else "always" if has_all_text else "if-notable",
        )
        for image in images
    ]
    if arguments.update_snapshot and len({job.snapshot for job in jobs}) < len(jobs):
        raise InputError(
            f"--snapshot {arguments.snapshot} is the same file for several images. Put {{name}} or {{folder}} into "
            "it, or update it from one image."
        )
    if arguments.output:
        _refuse_to_overwrite(arguments.output, [config.path, *images, *(job.snapshot for job in jobs)])
    return jobs


def _expanded(word: str) -> list[str]:
    """Windows shells and CMake leave wildcards to the program."""
    if not set(word) & set("*?") or os.path.lexists(word):
        return [word]
    from glob import glob

    return sorted(glob(word, recursive=True)) or [word]


def _snapshot_of(image: Path, pattern: str | None) -> Path | None:
    if pattern is None:
        return None
    return Path(pattern.replace("{name}", image.stem).replace("{folder}", Path(os.path.abspath(image)).parent.name))


def _is_elf(path: Path) -> bool:
    """With `-o build/*.elf`, a forgotten file name would cost an image."""
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return False
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"


def _refuse_to_overwrite(output: Path, inputs: list[Path | None]) -> None:
    is_input = os.path.realpath(output) in {os.path.realpath(path) for path in inputs if path}
    if is_input or _is_elf(output):
        raise InputError(f"--output {output} would overwrite an image or a file of settings. Name another file.")
    if os.path.isdir(output):
        raise InputError(f"--output {output} is a folder. Name a file in it.")
