MEGABYTE = 1024 * 1024

FILE_MEGABYTES = 500
IMAGE_MEGABYTES = 25
TEXT_CHARACTERS = 200_000
NAME_CHARACTERS = 200
NESTING = 64
SYSTEMS = 1_000
# Every row gets a cell for every column, so a small, sparse file can fill the memory.
CELLS = 20_000_000
