"""How much a file of issues may hold. Each limit is far above what a real tracker's export needs."""

LONGEST_BODY = 10_000_000
"""Characters. GitHub allows 65,536; this leaves room for whole log files."""

LONGEST_ROW = 25_000_000
"""Characters of one issue with its comments, as the file spells them."""

LONGEST_LIST = 50_000
"""Comments, or labels, of one issue."""

MOST_OBJECTS = 250_000
"""In one row of JSON. A comment from the REST API is three or four."""

MOST_ROWS = 1_000_000
MOST_BAD_ROWS = 10_000
MOST_EMPTY_ROWS = 2_000_000
"""Of a CSV file, with the others that are passed over. A spreadsheet may save all 1,048,576 rows of its sheet."""

LARGEST_FILE = 4_000_000_000
"""Bytes, unpacked."""

MOST_PACKING = 200
"""How many times its own size a gzip file may unpack to. Issues pack far less, and a bomb 300 to 1,000 times."""

ANY_PACKING = 12_000_000
"""Bytes that a gzip file may unpack to, however small it is."""
