"""How each reviewer is doing. Nothing here reads which system wrote an answer."""
