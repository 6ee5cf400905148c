"""What a reviewer can ask and do. Replies are made of blinded objects, and never of a model."""
