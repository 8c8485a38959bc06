"""One module for each table or intermediate result: what it needs, its settings, its Spark job."""
