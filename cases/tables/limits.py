MEGABYTE = 1024 * 1024

FILE_MEGABYTES = 500
IMAGE_MEGABYTES = 25
IMAGES_MEGABYTES = 4_000  # of one upload, as stored: each case has its own copy
WORKBOOK_MEMORY_MEGABYTES = 3_000
TEXT_CHARACTERS = 200_000
RECORD_CHARACTERS = 5_000_000  # of a case's FHIR resources, as JSON
NAME_CHARACTERS = 200
LABEL_CHARACTERS = 500  # a fact's name, with those of the groups that it is in
CRITERIA = 200
POINTS = 1_000_000
NESTING = 64
SYSTEMS = 1_000
FILES = 1_000  # given at a time
ARCHIVE_MEMBERS = 50_000
# Every row gets a cell for every column, so a small, sparse file can fill the memory.
CELLS = 20_000_000

PEOPLE = 2_000
PASTED_CHARACTERS = 1_000_000
YEARS = 80
CAPACITY = 1_000_000
