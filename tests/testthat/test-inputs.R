table <- customers()
x <- table[names(table) != "returned"]
y <- table$returned
word <- c("no", "yes")[y + 1]
with_column <- function(...) replace(x, ...names(), list(...))
padded <- function(text) ifelse(is.na(text), "", paste0(c("", " "), text, c("\u00a0", "", "")))

# Each is `x` as some reader or user has it.
twins <- list(
  data.table = data.table::as.data.table(x),
  factor = with_column(town = factor(x$town, sort(unique(x$town), method = "radix"))),
  ordered = with_column(town = ordered(x$town, sort(unique(x$town), method = "radix"))),
  padded = with_column(town = padded(x$town)),
  latin1 = with_column(town = iconv(x$town, "UTF-8", "latin1")),
  long = with_column(account = as_long(x$account)),
  text_dates = with_column(joined = format(x$joined), seen = format(x$seen, "%F %T")),
  text_zones = with_column(seen = format(x$seen + 5400, "%FT%T+01:30")),
  broken_down = with_column(seen = as.POSIXlt(x$seen), joined = data.table::as.IDate(x$joined)),
  sheet_dates = with_column(joined = as.POSIXct(format(x$joined), "America/Chicago")),
  wrapped = with_column(spend = matrix(x$spend), orders = I(x$orders), member = as.integer(x$member))
)

test_that("every way to train reads a table as its clean twin", {
  others <- list(
    stats::setNames(x, c("a, b", "[c]", "d e", "\u00fc\u4e2d", "`", "{f}", "1")),
    with_column(empty = NA, blank = "", same = 1, word = "a")
  )
  for (train in trainers) {
    expected <- train(x, y)
    for (twin in c(twins, others)) expect_identical(train(twin, y), expected)
  }
})

test_that("every way to score reads a table as its clean twin", {
  others <- list(
    rev(x), cbind(id = paste0("c", 1:150), x, note = 1), with_column(town = factor(padded(x$town))),
    with_column(town = factor(x$town, c("Zug", rev(unique(x$town))), exclude = NULL))
  )
  for (score in scorers(x, y)) {
    expected <- score(x)
    for (twin in c(twins, others)) expect_identical(score(twin), expected)
    for (column in c("town", "joined", "spend")) {
      absent <- score(replace(x, column, list(x[[column]][NA_integer_])))
      for (blank in list(NA, "", factor(NA))) expect_identical(score(replace(x, column, list(blank))), absent)
    }
  }
})

test_that("a factor's blank and padded levels count as they do in text", {
  frame <- data.frame(town = factor(padded(x$town)))
  booster <- boost(frame, y)
  expect_identical(predict(booster, x), predict(booster, frame))
  expect_equal(predict(booster, frame), predict(boost(x["town"], y), x))
})

test_that("times in text count by value", {
  seconds <- function(...) {
    features <- as_features(data.frame(at = c(...)), "x")
    align_features(features, feature_schema(features), "x")$values[[1]]
  }
  expect_identical(seconds("9:30", "10:00:01.5", ""), c(34200, 36001.5, NA))
  expect_identical(
    seconds("1970-01-02", "1970/01/02 00:01", "1970-01-02T00:00:01Z", "1970-01-02 01:00:00 UTC", "1970-01-02T00:00-01"),
    86400 + c(0, 60, 1, 3600, 3600)
  )
})

test_that("a column's kind is settled in training, whatever a later batch looks like", {
  for (odd in list(c("morning", "night", "12:00"), c("never", "soon", "2024-01-31"))) {
    shifts <- with_column(shift = odd[1 + y + (x$orders > 2)])
    row <- match(odd[3], shifts$shift)
    for (score in scorers(shifts, y)[-(3:4)]) expect_identical(score(shifts[row, ]), score(shifts)[row])
  }
  stamps <- data.frame(at = c("2024-01-01 10:00", "2024-01-03")[y + 1])
  booster <- boost(stamps, y)
  expect_identical(predict(booster, data.frame(at = "2024-01-03")), max(predict(booster, stamps)))
  pred <- function(x) xgb.cv(c(logistic, seed = 1), x, 3, 3, TRUE, label = y, verbose = FALSE)$pred
  expect_identical(pred(twins$text_dates), pred(x))
})

test_that("one error lists every bad column, with the values at fault", {
  raw <- with_column(
    spend = replace(as.character(x$spend), 50, "n/a"), joined = replace(format(x$joined), 140, "0000-00-00"),
    town = replace(x$town, 50, "ROME")
  )
  pattern <- "\"spend\".*such as \"n/a\"\\..*\"joined\".*such as \"0000-00-00\"\\."
  for (train in trainers) expect_refusal(train(raw, y), paste0("3 columns.*", pattern))
  raw$town <- x$town
  for (score in scorers(x, y)) expect_refusal(score(raw), paste0("2 columns.*", pattern))
})

test_that("a hint is given for a slip of spelling only", {
  known <- c("class_weights", "tree_method", "base_rate", "max_depth", "nfold", "eta")
  slips <- c(max_dpeth = "max_depth", nfolds = "nfold", Eta = "eta", baserate = "base_rate", eat = "eta")
  for (typed in names(slips)) expect_identical(nearest(typed, known), slips[[typed]])
  for (typed in c("weights", "treatment", "budget", "rate")) expect_null(nearest(typed, known))
})

test_that("names that read.csv() changes are still found, unless two become one", {
  odd <- stats::setNames(x, c("spend (EUR)", "2nd", names(x)[-(1:2)]))
  mangled <- stats::setNames(odd, make.names(names(odd)))
  for (score in c(scorers(odd, y), scorers(mangled, y))) expect_identical(score(rev(mangled)), score(rev(odd)))
  booster <- boost(cbind("<5" = x$orders, ">5" = x$account), y)
  expect_refusal(predict(booster, data.frame("<5" = 1, ">5" = 2)), "lacks 2 columns")
})

test_that("doubtful columns are named with their cause: text is refused, and a factor draws a warning", {
  amount <- format(x$account %% 1000 + 0.5, trim = TRUE)
  faults <- list(
    "numbers as text" = chartr(".", ",", amount), "numbers as text" = paste0("$", amount),
    "numbers as text" = paste("EUR", rep(amount[1:50], 3)), "numbers as text" = paste(rep(amount[1:50], 3), "kr"),
    "numbers as text, such as \"n/a\"" = replace(amount, 50, "n/a"), "dates as text" = format(x$joined, "%d/%m/%Y"),
    "times as text" = rep(sprintf("%d:%d PM", 1:10, 10:39), 5), "like an id" = replace(paste0("c", 1:150), 1:20, NA),
    "only in case or spaces" = replace(x$town, 50, "ROME"), "only in case or spaces" = replace(x$town, 50, "New  York")
  )
  for (i in seq_along(faults)) {
    pattern <- paste0("\"odd\" .*", names(faults)[i])
    for (train in trainers) expect_refusal(train(with_column(odd = faults[[i]]), y), pattern)
    expect_notice(boost(with_column(odd = factor(faults[[i]])), y), pattern)
    expect_silent(boost(with_column(odd = I(faults[[i]]), same = I(factor(faults[[i]]))), y))
  }
  expect_silent(boost(with_column(a = factor(x$account %% 30), b = factor(c("0", "1", "2+")), c = "18-25"), y))
  expect_notice(boost(with_column(odd = factor(c("2024-01-01", "2024-02-01"))), y), "dates as text")
  shops <- xgb.DMatrix(data.frame(shop = paste0("s", rep(1:50, each = 3))), y)
  expect_silent(xgb.train(logistic, shops[1:45, ], 1))
})

test_that("every way to train refuses bad features", {
  faults <- list(
    "matrix of text.*town" = as.matrix(x), "more than one column named \"spend\"" = cbind(x, x["spend"]),
    "Column \"odd\"" = with_column(odd = as.list(y)), "Column \"odd\"" = with_column(odd = cbind(y, y)),
    "Column \"odd\"" = with_column(odd = 1i), "no columns" = x[0], "must be a numeric matrix" = as.list(x),
    "Column \"odd\"" = structure(list(odd = array(1:300, c(150, 1, 2))), class = "data.frame", row.names = 1:150)
  )
  for (train in trainers) {
    for (i in seq_along(faults)) expect_refusal(train(faults[[i]], y), names(faults)[i])
    expect_refusal(train(x[0, ], y[0]), "no rows")
  }
})

test_that("every way to score names a column that is absent, changed or has new levels", {
  faults <- list(
    "\"orders\"" = x[-2], "more than one column named \"spend\"" = cbind(x, x["spend"]),
    "\"spend\" .* text, but held numbers.*\"1,5\"" = with_column(spend = "1,5"),
    "\"town\" .* logical values, but held text" = with_column(town = FALSE),
    "\"town\" .* numbers, but held text" = data.matrix(x),
    "\"orders\" .* categories, but held numbers" = with_column(orders = factor(x$orders)),
    "\"joined\" .* numbers, but held dates" = with_column(joined = 45000),
    "\"joined\" .* times, but held dates" = with_column(joined = x$seen),
    "\"seen\" .* dates, but held times" = with_column(seen = x$joined)
  )
  for (score in scorers(x, y)) {
    for (i in seq_along(faults)) expect_refusal(score(faults[[i]]), names(faults)[i])
    expect_notice(score(with_column(town = "ROME")), "\"town\" .* not seen.*only in case")
    expect_identical(suppressWarnings(score(with_column(town = "Zug"))), score(with_column(town = NA)))
  }
})

test_that("no rows, one row and the Matrix package's classes are scored", {
  for (score in scorers(x, y)[-4]) expect_equal(NROW(score(x[0, ])), 0)
  numbers <- x[c("orders", "account")]
  sparse <- as_sparse(as.matrix(numbers))
  for (score in scorers(numbers, y)[-4]) {
    expect_identical(score(unlist(numbers[2, 2:1])), score(numbers[2, ]))
    for (class in c("CsparseMatrix", "RsparseMatrix", "denseMatrix")) {
      expect_identical(score(methods::as(sparse, class)), score(numbers))
    }
  }
  booster <- boost(sparse, y)
  expect_identical(predict(booster, methods::as(sparse[2, ], "sparseVector")), predict(booster, sparse)[2])
})

# Each takes a label alone.
label_users <- c(
  lapply(trainers, function(train) function(label) train(x, label)),
  profit = function(label) profit(1:150 / 150, label, payoff(tp = 2, fp = -1)),
  curve = function(label) profit_curve(1:150 / 150, label, payoff(tp = 2, fp = -1))$profit
)

test_that("a label means the same however it is typed", {
  labels <- list(
    y == 1, as.integer(y), as_long(y), matrix(y), data.frame(y), word, factor(word), padded(word),
    factor(padded(word), unique(padded(word)[order(y)])), c("no", "Yes")[y + 1]
  )
  for (use in label_users) {
    expected <- use(y)
    for (label in labels) expect_identical(use(label), expected)
  }
  expect_identical(trainers$xgb.train(x, c("2", "10")[y + 1]), trainers$xgb.train(x, y))
})

test_that("bad labels are refused everywhere", {
  faults <- list(
    "1\"?, \"?2" = y + 1, "-1\"?, \"?1" = 2 * y - 1, "2 missing values.*row 7" = replace(y, c(7, 9), NA),
    "1 missing value.*row 7" = replace(word, 7, " "), "1 missing value.*row 7" = factor(replace(word, 7, "")),
    "149 values.*150 rows" = y[-1], "300 values.*150 rows" = c(y, y),
    "only in case or spaces: .*Yes" = replace(word, 7, "Yes"), "numbers as text" = paste0(1:150 %% 30, ",5")
  )
  for (use in label_users) {
    for (i in seq_along(faults)) expect_refusal(use(faults[[i]]), names(faults)[i])
  }
  for (train in trainers) expect_refusal(train(x, 0 * y), "one class|No row has|has 0 rows")
  expect_refusal(xgboost(x, replace(word, 7, "Yes")), "only in case")
  expect_notice(xgboost(x, factor(replace(word, 7, "Yes")), nrounds = 1), "only in case")
  expect_silent(xgboost(x, I(factor(c("a", "A")[y + 1])), nrounds = 1))
  expect_refusal(xgboost(returned ~ ., table), "takes a formula")
})

test_that("an evaluation set's label is never read the wrong way round", {
  score <- function(train, test) {
    evals <- list(test = xgb.DMatrix(x, test))
    xgb.train(logistic, xgb.DMatrix(x, train), 2, evals, verbose = 0)$evaluation_log
  }
  expected <- score(y, y)
  expect_identical(score(y == 1, factor(y == 1, c(TRUE, FALSE))), expected)
  expect_identical(score(factor(y), y), expected)
  expect_identical(score(word, factor(word, c("yes", "no"))), expected)
  expect_refusal(score(factor(y, 1:0), y), "not a factor.*\"1\", \"0\"")
  expect_refusal(score(factor(y == 1, c(TRUE, FALSE)), y == 1), "not a factor")
})

test_that("weights that cannot train are named", {
  expect_refusal(boost(x, y, weight = rep(1e-50, 150)), "Every weight")
  expect_notice(boost(x, y, weight = rep(1 / 150, 150)), "add up to 1, so `min_child_weight`")
  expect_silent(boost(x, y, weight = rep(1 / 150, 150), min_child_weight = 0))
})

test_that("every way to train refuses bad parameters and too many folds", {
  dtrain <- xgb.DMatrix(x, y)
  gains <- payoff(tp = 1, fp = -1)
  takers <- list(
    function(...) xgb.cv(logistic, dtrain, 1, 3, ...), function(...) cv_threshold(logistic, dtrain, gains, ...),
    function(...) cv_grid(data.frame(lambda = 1), logistic, dtrain, 1, ...), function(...) costboost(x, y, gains, ...),
    function(...) xgb.train(logistic, dtrain, 1, ...), function(...) xgboost(x, word, ...)
  )
  for (take in takers) {
    expect_refusal(take(max_dpeth = 3), "Did you mean `max_depth`")
    expect_refusal(take(subsample = 75), "`subsample` .* at most 1, not 75")
    for (eta in list("0,3", NA, c(0.1, 0.2), Inf, -1)) expect_refusal(take(eta = eta), "`eta` must be a number")
  }
  for (take in takers[1:4]) {
    expect_refusal(take(folds = list(0:49, 50:99, 100:149)), "numbered 1 to 150")
    expect_refusal(take(folds = rep(1:3, 50)), "must be a list")
  }
  rare <- xgb.DMatrix(x, 1:150 <= 3)
  expect_refusal(xgb.cv(logistic, rare, 1, 5, metrics = "auc"), "one class.*fold")
  expect_refusal(cv_grid(data.frame(eta = 1), logistic, rare, 1, metrics = "auc"), "one class.*fold")
  expect_refusal(cv_threshold(logistic, rare, gains), "3 rows, too few")
  expect_refusal(costboost(x, 1:150 <= 3, gains), "3 rows, too few")
})

test_that("formulas read columns by value, and name those that are text", {
  rate <- c(south = 0.5, north = 2)
  clean <- data.frame(region = c("north", "south"), amount = c(10, 3e12))
  gains <- payoff(fp = -1, tp = ~ rate[region] * amount)
  messy <- list(
    transform(clean, region = factor(region)), transform(clean, region = c(" north", "south ")),
    replace(clean, "amount", list(as_long(clean$amount))), data.table::as.data.table(clean)
  )
  for (data in messy) expect_equal(profit(c(1, 1), c(1, 1), gains, data = data), 20 + 1.5e12)
  expect_identical(bayes_threshold(gains, clean[0, ]), numeric())
  expect_refusal(decide(0:1, gains, data = cbind(clean, amount = 1)), "more than one column named \"amount\"")
  for (text in list(c("1,5", "2"), factor(c("1,5", "2")))) {
    expect_refusal(decide(0:1, payoff(fn = ~ -amount), data = data.frame(amount = text)), "\"amount\" .*\"1,5\"")
  }

  fit <- function(formula, data) {
    predict(costboost(formula, data, payoff(tp = 2, fp = -1), nrounds = 3, seed = 1), data, type = "prob")
  }
  long <- replace(table, "account", list(as_long(x$account)))
  for (formula in c(returned ~ I(account - 5e12), account > 5e12 + 250 ~ orders)) {
    expect_identical(fit(formula, long), fit(formula, table))
  }
  expect_refusal(fit(returned ~ log(town), table), "\"town\" holds text")
})

test_that("a column of probabilities counts for the outcome that it is named after", {
  p <- 1:150 / 151
  gains <- payoff(tp = 2, fp = -1)
  probs <- list(
    data.frame(.pred_yes = p, .pred_no = 1 - p), cbind(prob.yes = p, prob.no = 1 - p), cbind(no = 1 - p),
    data.frame(.pred_no = 1 - p), data.frame(.pred_yes = p), data.frame(score = p)
  )
  for (prob in probs) {
    expect_identical(decide(prob, gains), decide(p, gains))
    expect_identical(profit(prob, word, gains), profit(p, word, gains))
  }
  calibration <- calibrate(p^2, word, "logistic")
  expect_equal(predict(calibration, cbind(no = 1 - p)), 1 - predict(calibration, p))
  spaced <- payoff_table(wait = c("no " = 0, " yes" = 0), call = c("no " = -1, " yes" = 2))
  expect_identical(profit(p, factor(word, labels = c("no ", " yes")), spaced), profit(p, word, gains))
  expect_refusal(decide(data.frame(.pred_class = word, .pred_yes = p), gains), "\".pred_class\"")
})
