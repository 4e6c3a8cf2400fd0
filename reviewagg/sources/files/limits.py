"""How much the readers take. Each limit is far above a venue of 20,000 papers."""

from reviewagg.errors import InputError

MB = 1024**2
GB = 1024**3

FILE_BYTES = 16 * GB
UNPACKED_BYTES = 32 * GB
# Reviews pack about 5 to 1. The ratio stops a bomb long before it reaches the total.
PACKING_RATIO = 500
PACKING_RATIO_FROM_BYTES = 64 * MB
FILES = 500_000
ARCHIVE_DEPTH = 4
RECORD_CHARACTERS = 64 * MB
NESTING = 100
TABLE_BYTES = 1 * GB
TABLE_ROWS = 2_000_000
TABLE_COLUMNS = 2_000
PDF_BYTES = 256 * MB
PDF_PAGES = 300
ID_CHARACTERS = 200


def exceeded(place: str, what: str) -> InputError:
    return InputError(
        f"{place}: over the limit of {what}; check that this is the right file, or split it"
    )


def size(count: int) -> str:
    return f"{count / GB:g} GB" if count >= GB else f"{count / MB:g} MB"
