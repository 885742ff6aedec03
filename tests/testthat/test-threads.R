test_that("a scheduler's allotment caps the default threads, but not those that are asked for", {
  skip_if(engine_cores() < 2)
  withr::local_options(costboost.threads = NULL)
  withr::local_envvar(OMP_NUM_THREADS = NA, OMP_THREAD_LIMIT = NA)
  withr::defer(the$allowed_cores <- NULL)
  for (variable in c("SLURM_CPUS_PER_TASK", "NSLOTS", "PBS_NUM_PPN", "LSB_DJOB_NUMPROC")) {
    the$allowed_cores <- NULL
    withr::with_envvar(stats::setNames("1", variable), {
      expect_equal(engine_resources()$threads, 1)
      expect_equal(engine_resources(2)$threads, 2)
    })
  }
})
