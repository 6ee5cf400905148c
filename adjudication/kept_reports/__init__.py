"""Reports that are kept between looks, and the builds that are owed."""
