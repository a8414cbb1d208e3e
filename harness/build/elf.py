"""Facts read from compiled files."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

_NOT_CODE = (".eh_frame", ".comment", ".note")


def code_bytes(library: Path) -> int:
    """Instructions, constants and initialised data; not unwinding or dynamic-linking tables."""
    with library.open("rb") as file:
        return sum(
            int(section["sh_size"])
            for section in ELFFile(file).iter_sections(type="SHT_PROGBITS")
            if section["sh_flags"] & SH_FLAGS.SHF_ALLOC and not section.name.startswith(_NOT_CODE)
        )


def function_sections(object_file: Path) -> list[str]:
    with object_file.open("rb") as file:
        if file.read(4) != b"\x7fELF":  # link-time optimisation leaves bitcode here
            return []
        return [
            section.name
            for section in ELFFile(file).iter_sections(type="SHT_PROGBITS")
            if section["sh_flags"] & SH_FLAGS.SHF_EXECINSTR and section["sh_size"]
        ]


def global_symbols(objects: Iterable[Path]) -> list[str]:
    """The names that compiled code would bring into someone else's program."""
    return sorted({name for path in objects for name in _defined_in(path)})


@cache
def _defined_in(path: Path) -> list[str]:
    with path.open("rb") as file:
        return [
            symbol.name
            for table in ELFFile(file).iter_sections(type="SHT_SYMTAB")
            if isinstance(table, SymbolTableSection)
            for symbol in table.iter_symbols()
            if symbol["st_info"]["bind"] == "STB_GLOBAL" and symbol["st_shndx"] != "SHN_UNDEF"
        ]
