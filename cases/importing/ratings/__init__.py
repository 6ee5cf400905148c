from cases.importing.ratings.asking import Ask, Offer
from cases.importing.ratings.columns import RatedQuestion, Rating, RatingColumns
from cases.importing.ratings.reading import Reading
from cases.importing.ratings.rows import RatingFile, read_ratings
