from wordvec_spark.cli.main import main

main()
