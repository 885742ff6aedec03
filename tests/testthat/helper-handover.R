odd_levels <- c(
  "it's", "say \"hi\"", "\u6771\u4eac", "\u0645\u0635\u0631", "a\\b", "{1}; DROP TABLE t; --", "50%", "cb_term_1"
)
odd_name <- "r\u00e9gion \"\u5730\u57df\" it's"

# A raw table with every kind of column, missing values in most, and outcomes that depend on them all.
raw_table <- function(rows, seed = 1) {
  withr::local_seed(seed)
  table <- data.frame(
    score = rnorm(rows), visits = rpois(rows, 3), amount = round(rlnorm(rows, 2), 2), member = runif(rows) < 0.4,
    opened = as.Date("2020-01-01") + sample(0:40, rows, TRUE), tier = sample(c("gold", "plain", "o'k"), rows, TRUE),
    seen = as.POSIXct("2021-03-01", "UTC") + 1800 * sample(0:30, rows, TRUE),
    grade = factor(sample(c("low", "mid", "high"), rows, TRUE), c("low", "mid", "high"), ordered = TRUE)
  )
  table[[odd_name]] <- factor(sample(odd_levels, rows, TRUE))
  for (name in c("score", "member", "opened", odd_name)) table[[name]][sample(rows, rows / 10)] <- NA
  parts <- with(table, cbind(
    score, visits / 3 - 1, member, opened > "2020-01-20", seen < "2021-03-01 07:00", -is.na(score), -(grade > "low"),
    -(tier == "o'k"), as.integer(table[[odd_name]]) %% 3 - 1
  ))
  margin <- rowSums(parts, na.rm = TRUE) + rlogis(rows)
  table$bought <- ifelse(margin > 0.5, "yes", "no")
  table$arm <- sample(c("coupon", "nothing"), rows, TRUE)
  table$spend <- pmax(0, margin + 4 * (table$arm == "coupon") * (table$visits - 3))
  table$size <- c("none", "small", "large")[1 + findInterval(margin, c(-0.5, 1.5))]
  table
}

# Fits that between them take every path from margins to actions. They are made once.
handover_fits <- local({
  fits <- NULL
  function() fits <<- if (is.null(fits)) make_handover_fits() else fits
})

make_handover_fits <- function() {
  table <- raw_table(900)
  fit <- function(formula, payoff, ...) {
    costboost(formula, table, payoff, ..., nrounds = 8, nfold = 3, eta = 0.3, max_depth = 3, seed = 1)
  }
  two <- bought ~ . - size - arm - spend + opened + seen
  three <- size ~ . - bought - arm - spend + opened + seen
  rate <- c(gold = 0.5, plain = 0.2, `o'k` = 0.1)
  offers <- payoff_table(
    `it's big` = list(no = ~ rate[tier] * amount, yes = -4), small = list(no = 1, yes = ~ -pmin(amount, 10) / 10),
    nothing = c(no = 0, yes = 0)
  )
  stock <- payoff_table(
    wait = c(none = 0, small = -1, large = -4), few = c(none = -1, small = 2, large = 0),
    many = list(none = -3, small = 0, large = ~ amount / 2)
  )
  coupon <- payoff_table(coupon = c(no = 3, yes = -4), nothing = c(no = 0, yes = 0))
  tuned <- function(fit) {
    fit$rule[c("type", "tuned_threshold")] <- list("tuned", 0.6)
    fit
  }
  plain <- fit(two, coupon, calibration = "none")
  limited_coupon <- fit(two, coupon, max_share = c(coupon = 0.2))
  list(
    plain = plain,
    corrected = fit(two, coupon, calibration = "logistic", class_weights = c(no = 1, yes = 3), base_rate = 0.3),
    isotonic = fit(two, offers, calibration = "isotonic", class_weights = c(no = 2, yes = 1), base_rate = 0.4),
    limited = fit(
      two, offers,
      max_share = c(small = 0.1), budget = budget(list(`it's big` = ~ 1 + visits, small = 1), per_row = 0.6)
    ),
    forbidden = fit(two, offers, max_share = c(small = 0)),
    limited_coupon = limited_coupon, tuned = tuned(plain), tuned_limited = tuned(limited_coupon),
    three = fit(
      three, stock,
      calibration = "none", class_weights = c(none = 1, small = 2, large = 3), num_parallel_tree = 2
    ),
    three_logistic = fit(three, stock, calibration = "logistic", base_rate = c(none = 0.5, small = 0.3, large = 0.2)),
    three_isotonic = fit(three, stock, calibration = "isotonic", max_share = c(many = 0.1)),
    experiment = fit(
      spend ~ score + visits + tier, payoff_table(coupon = ~ 0.3 * spend - amount / 20, nothing = ~ 0.3 * spend),
      treatment = "arm", max_share = c(coupon = 0.2)
    ),
    untargeted = fit(
      bought ~ score + visits, payoff_table(coupon = c(no = 1, yes = 2), nothing = c(no = 0, yes = 1)),
      treatment = "arm", max_share = c(coupon = 0.3)
    ),
    computed = fit(
      bought ~ scale(score) + log(visits) + factor(visits > 2) + factor(visits) + cut(amount, c(0, 5, 10, 50)) +
        I(as.Date("2021-01-01") - opened) + as.integer(grade) + I(amount / visits),
      payoff(tp = 2, fp = ~ -amount / mean(amount))
    )
  )
}

# New rows with what training did not have.
awkward_rows <- function() {
  rows <- raw_table(300, seed = 2)
  rows[[odd_name]] <- as.character(rows[[odd_name]])
  rows[[odd_name]][1:12] <- c("unseen", "", " it's\t", "\u00a0\u6771\u4eac\u3000")
  rows$amount[13:18] <- c(NA, 0, 5, 10, 50, 51)
  rows$tier[19:20] <- c(NA, "new")
  rows$visits[21] <- NA
  cbind(id = seq_len(nrow(rows)), rows)
}

# The same rows to predict(), which then need not take the time to warn of an unseen level.
as_missing <- function(rows) replace(rows, odd_name, list(sub("unseen", NA, rows[[odd_name]])))

quietly_predict <- function(...) suppressWarnings(predict(...))
