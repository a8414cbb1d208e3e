"""Links a plug-in again with its functions in a new order and place.

Where the linker happens to put code moves its speed by a few percent. A fresh layout for each
process turns that bias into noise, which the intervals then cover.
"""

import random
import re
from functools import cache
from pathlib import Path

from harness.build.builder import Built, export_list, link_command
from harness.build.elf import function_sections
from harness.system import processes

_PLAIN_NAME = re.compile(r"\.text[\w.]*")
_sections = cache(function_sections)


def relink(built: Built, seed: int, output: Path) -> bool:
    """Writes the layout that `seed` selects. False if the linker cannot do it."""
    names = sorted(
        {name for path in built.objects for name in _sections(path) if _PLAIN_NAME.fullmatch(name)}
    )
    if not names:
        return False
    chance = random.Random(seed)
    chance.shuffle(names)
    places = "".join(f"    *({name}) . += {16 * chance.randrange(16)};\n" for name in names)
    script, exports = output.with_suffix(".ld"), output.with_suffix(".exports")
    script.write_text(
        f"SECTIONS {{\n  .shuffled : {{\n    . += {16 * chance.randrange(256)};\n{places}  }}\n"
        "} INSERT AFTER .text;\n"
    )
    exports.write_text(export_list("kem_plugin"))
    objects = [str(path) for path in built.objects]
    command = link_command(built.toolchain, built.recipe, objects, output.name, exports.name)
    command.append(f"-Wl,-T,{script.name}")
    return processes.output_of(command, timeout=300, cwd=output.parent) is not None
