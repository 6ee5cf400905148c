"""One cycle is to submit a review and receive the next page."""
