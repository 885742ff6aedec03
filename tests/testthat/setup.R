withr::local_options(costboost.threads = 2L, warnPartialMatchDollar = TRUE, .local_envir = teardown_env())
