reference <- readRDS(test_path("fixtures", "xgboost-families.rds"))
small <- list(family_data(), family_data(seed = 2))

for (name in names(family_cases)) {
  test_that(paste("predictions, metrics and SHAP values are xgboost's:", name), {
    ours <- family_answers(family_cases[[name]], "costboost", small[[1]], small[[2]])
    expect_equal(ours, reference[[name]], tolerance = 1e-5)
  })
}
