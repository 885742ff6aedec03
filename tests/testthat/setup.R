withr::local_options(costboost.threads = 2L, .local_envir = teardown_env())
