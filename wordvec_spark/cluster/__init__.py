"""Everything that touches Spark: its session, its tasks and its shuffle."""
