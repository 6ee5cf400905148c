"""How an open study is going."""
