"""`harness export`: our implementations, checked and then written for other people's builds."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from harness.build.builder import Built
from harness.build.exports import library, supercop
from harness.catalog.trees.source import ID_FILE, note, primitive_name
from harness.measure.runner import PluginError
from harness.measure.supercop import LOOPS, kem_checksum
from harness.model.errors import HarnessError, InputError
from harness.model.progress import Progress
from harness.model.scheme import FamilySource, Implementation, Problem
from harness.reports.transfers import Exported
from harness.system.files import write_atomically
from harness.system.processes import in_stage
from harness.workflows.check import Checked, check
from harness.workflows.preparation import BuildOptions, Candidate


def export(
    implementations: Sequence[Implementation],
    options: BuildOptions,
    *,
    tree: Path | None,
    library_directory: Path | None,
    progress: Progress,
) -> list[Exported]:
    """Only what passes `harness check` is written."""
    _refuse_what_cannot_be_written(implementations, tree, library_directory)
    results = check(implementations, options, progress=progress)
    passed = [result.candidate for result in results if result.passed]
    if tree:
        _write_tree(tree, passed, progress)
    if library_directory and passed:
        members = [(candidate.implementation, _built(candidate)) for candidate in passed]
        _write(library_directory, library.library_files(members, progress))
    return [_outcome(result, tree, library_directory) for result in results]


def _refuse_what_cannot_be_written(
    implementations: Sequence[Implementation], tree: Path | None, library_directory: Path | None
) -> None:
    for directory in (tree, library_directory):
        if directory and directory.exists() and not directory.is_dir():
            raise InputError(f"{directory}: not a directory; name one to export into")
    owners: dict[Path, str] = {}
    for found in implementations if tree else ():
        assert tree
        place = _directory(tree, found).parent
        theirs = place.is_dir() and any(place.iterdir()) and not (place / ID_FILE).exists()
        owner = owners.setdefault(place, note(place / ID_FILE) or found.scheme.id)
        if theirs or owner != found.scheme.id:
            raise InputError(
                f"{place} belongs to {'another scheme' if theirs else owner}, not to"
                f" {found.scheme.id}; export into another directory"
            )


def _directory(tree: Path, implementation: Implementation) -> Path:
    return tree / "crypto_kem" / primitive_name(implementation.scheme.id) / implementation.backend


def _write_tree(tree: Path, candidates: Sequence[Candidate], progress: Progress) -> None:
    # A scheme's back ends have just been seen to give the same bytes, and the last is the fastest.
    by_scheme = list({c.implementation.scheme.id: c for c in candidates}.values())
    sums = in_stage("Summing", _checksums, by_scheme, progress)
    for candidate, checksums in zip(by_scheme, sums, strict=True):
        files = supercop.primitive_files(candidate.implementation.scheme)
        _write(_directory(tree, candidate.implementation).parent, files | checksums)
    for candidate in candidates:
        found = candidate.implementation
        assert isinstance(found.source, FamilySource)
        files = supercop.implementation_files(found, found.source.isa, _built(candidate))
        directory = _directory(tree, found)
        _write(directory, files)
        for path in directory.glob("common_*.c"):  # SUPERCOP would compile an older export's too
            if path.name not in files:
                path.unlink()


def _checksums(candidate: Candidate) -> dict[str, bytes]:
    try:
        with candidate.open() as kem:
            return {name: f"{kem_checksum(kem, name)}\n".encode() for name in LOOPS}
    except PluginError as error:
        raise HarnessError(f"{candidate.implementation.name}: {error}") from None


def _built(candidate: Candidate) -> Built:
    assert candidate.built
    return candidate.built


def _write(directory: Path, files: Mapping[str, bytes]) -> None:
    for name, data in files.items():
        write_atomically(directory / name, data)


def _outcome(result: Checked, tree: Path | None, library_directory: Path | None) -> Exported:
    found = result.candidate.implementation
    if not result.passed:
        failed = [f"{c.name}: {c.reason}" for c in result.checks if c.status == "failed"]
        return Exported(found, result.candidate.problem or Problem("failed", failed[0]))
    return Exported(
        found,
        None,
        _directory(tree, found) if tree else None,
        library.descriptor_name(found) if library_directory else None,
    )
