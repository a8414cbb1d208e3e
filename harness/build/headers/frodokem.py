"""The params.h of schemes/frodo/frodokem.c."""

from harness.build.cheader import Header
from harness.build.headers.frodo import lwe_header
from harness.model.families.frodokem import FrodoKem
from harness.model.isa import Isa
from harness.model.matrix_a import matrix_a_macros


def header(parameters: FrodoKem, isa: Isa) -> Header:
    own = {
        "FRODO_MATRIX_AES": parameters.matrix == "aes",
        "FRODO_SALTED": parameters.salted,
        **matrix_a_macros(parameters.method, parameters.master_length, parameters.n),
    }
    return lwe_header(parameters, isa, own)
