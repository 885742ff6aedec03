coupon <- coupon_payoff()
withr::local_seed(3)
shop <- simulate_customers(800)[c(paste0("X", 1:3), "returned")]
drawn <- function(logit) factor(runif(length(logit)) < plogis(logit), c(FALSE, TRUE), c("no", "yes"))
width <- function(fit) fit$estimate$upper - fit$estimate$lower

test_that("copies share a fold and count once", {
  once <- quick_fit(returned ~ ., shop, coupon)
  for (folds in list(NULL, split(1:1600, rep(1:3, length.out = 1600)))) {
    twice <- quick_fit(returned ~ ., rbind(shop, shop), coupon, folds = folds)
    expect_identical(twice$held_out$fold[1:800], twice$held_out$fold[801:1600])
    expect_lt(twice$estimate$gain, once$estimate$upper)
    expect_equal(width(twice), width(once), tolerance = 0.2)
  }
  expect_match(printed(twice), "800 copies count once")

  noise <- transform(shop, returned = drawn(rep(-2, 800)))
  rare <- which(noise$returned == "yes")
  upsampled <- noise[c(1:800, sample(rare, 600, TRUE)), ]
  coarse <- replace(upsampled, 1:3, round(upsampled[1:3], 1))
  for (data in list(upsampled, coarse)) {
    fit <- costboost(returned ~ ., data, coupon, base_rate = length(rare) / 800, eta = 0.3, nrounds = 60, seed = 1)
    expect_lte(fit$estimate$lower, 0)
  }
})

test_that("rows that agree by chance keep their gain", {
  flags <- data.frame(matrix(rbinom(9000, 1, 0.4), 1500))
  flags$twin <- flags$X1
  flags$returned <- drawn(-3 + 3 * flags$X1 + flags$X2)
  fit <- quick_fit(returned ~ ., flags, coupon)
  expect_identical(fit$copies, 0L)
  expect_gt(fit$estimate$lower, 0.6)
  expect_identical(quick_fit(returned ~ ., rbind(flags, flags), coupon)$copies, 1500L)
  flags$returned <- factor(flags$X1 & flags$X2, labels = c("no", "yes"))
  expect_identical(quick_fit(returned ~ ., flags, coupon)$copies, 0L)
})

panel <- data.frame(customer_id = rep(sample(1e5, 150), each = 12), noise = rnorm(1800))
panel$returned <- drawn(rep(rnorm(150, -1.5, 2.5), each = 12))
deep_fit <- function(...) costboost(..., payoff = coupon, eta = 0.3, early_stopping_rounds = 8, seed = 1)

test_that("the gain does not lean on recognising a customer, until the user says that it may", {
  for (as_id in list(identity, function(id) paste0("c", id))) {
    for (name in c("customer_id", "ref")) {
      data <- setNames(transform(panel, customer_id = as_id(customer_id)), c(name, "noise", "returned"))
      fit <- deep_fit(returned ~ ., data)
      expect_lte(fit$estimate$lower, 0)
      expect_gt(fit$identifiers$estimate$lower, 0)
      expect_match(printed(fit), paste0("Caution: .*\"", name, "\".* it would be .*`group`.* name it"))
      expect_identical(name %in% fit$booster$feature_names, name == "ref")
    }
  }
  expect_null(deep_fit(returned ~ ., panel, group = "customer_id")$identifiers)
  expect_gt(deep_fit(returned ~ . + customer_id, panel)$estimate$lower, 0)
  expect_length(predict(deep_fit(returned ~ ., panel), panel["noise"]), 1800)
})

test_that("a postcode, or a measurement with repeated values, keeps its worth", {
  places <- data.frame(postcode = factor(panel$customer_id), panel[-1])
  expect_gt(deep_fit(returned ~ ., places)$estimate$lower, 0.4)
  ages <- data.frame(days = sample(150, 1800, TRUE))
  ages$returned <- drawn(ages$days / 25 - 4)
  ages$member <- ages$days * (ages$days > 100)
  expect_null(deep_fit(returned ~ ., ages)$identifiers)
})

test_that("the gain does not lean on recognising a period", {
  day <- sample(720, 1800, TRUE)
  shocked <- data.frame(day = as.Date("2023-01-01") + day, noise = rnorm(1800))
  shocked$returned <- drawn(rnorm(25, -1.3, 1.3)[1 + day %/% 30])
  for (data in list(shocked, transform(shocked, day = format(day)))) {
    fit <- deep_fit(returned ~ ., data)
    expect_true(fit$estimate$lower <= 0 && fit$identifiers$estimate$lower > 0)
    expect_match(printed(fit), "without \"day\".*`time`")
  }
  expect_null(deep_fit(returned ~ . + day, shocked)$identifiers)
})

test_that("running numbers are refused as ids in text are", {
  sorted <- shop[order(shop$returned), ]
  numbered <- cbind(X = 1:800, sorted, customer_no = sample(1e8, 800))
  expect_refusal(quick_fit(returned ~ ., numbered, coupon), "\"X\" has a different whole number.*\"customer_no\"")
  expect_refusal(quick_fit(as.matrix(numbered[sample(800), 1:4]), sorted$returned, coupon), "\"X\" .* like an id")
  expect_s3_class(quick_fit(returned ~ ., cbind(shop, rank = I(1:800), income = sample(1e8, 800)), coupon), "costboost")
})

test_that("a payoff's columns are features, and a limit that does not bind changes nothing", {
  loans <- data.frame(amount = rlnorm(1500, 6), noise = rnorm(1500))
  loans$returned <- drawn(-2 + 1.5 * (log(loans$amount) - 6))
  lend <- payoff_table(lend = list(no = ~ 0.2 * amount, yes = ~ -amount), refuse = c(no = 0, yes = 0))
  fit <- quick_fit(returned ~ ., loans, lend)
  expect_identical(fit$estimate, quick_fit(returned ~ . + amount, loans, lend)$estimate)
  expect_identical(quick_fit(returned ~ ., loans, lend, max_share = c(lend = 0.999))$estimate$gain, fit$estimate$gain)
  fit$rule[c("type", "tuned_threshold")] <- list("tuned", 0.05)
  free <- predict(fit, loans)
  expect_identical(predict(fit, loans, capacity = c(lend = 1500)), free)
  expect_true(all(free[predict(fit, loans, capacity = c(lend = 50)) == "lend"] == "lend"))
})

test_that("time and group both act, and the printout counts the folds that were scored", {
  data <- cbind(panel, month = 1:12)
  cases <- list(stratum = as.integer(data$returned), strata = c("no", "yes"))
  group <- first_seen(data$customer_id)
  resample <- new_resample(list(nfold = 5L, times = data$month, group = group, cluster = group), cases)
  for (model in resample$models) {
    held_out <- resample$rows[resample$fold == model$folds]
    expect_length(intersect(group[model$training], group[held_out]), 0)
    expect_lt(max(data$month[model$training]), min(data$month[held_out]))
  }
  fit <- deep_fit(returned ~ . + customer_id, data, group = "customer_id", time = "month")
  expect_lte(fit$estimate$lower, 0)
  expect_match(printed(fit), "in 4 later periods")
})

test_that("a calibration leaves the model's ranking for a capacity to go by", {
  fit <- quick_fit(returned ~ ., shop, coupon, calibration = "isotonic")
  raw <- predict(fit$booster, shop)
  for (places in c(5, 40, 300)) {
    sent <- predict(fit, shop, capacity = c(coupon = places)) == "coupon"
    expect_lte(max(raw[sent]), min(raw[!sent]))
  }
})
