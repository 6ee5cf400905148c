"""How the study went: its flow, its panel and its blinding."""
