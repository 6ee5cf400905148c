from cases.importing.ratings.columns import RatedQuestion, Rating, RatingColumns
from cases.importing.ratings.rows import RatingFile, read_ratings
