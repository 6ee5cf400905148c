"""What a reviewer does next."""
