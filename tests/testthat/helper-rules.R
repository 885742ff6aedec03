# Customers, with nothing in the table that a fit should not see.
plain_customers <- function(rows, seed) {
  data <- withr::with_seed(seed, simulate_customers(rows))
  cbind(data[c("X1", "X2", "amount", "returned")], sex = ifelse(data$X5 > 0, "f", "m"))
}

three_offers <- function() {
  payoff_table(large = list(no = ~ 4 * amount, yes = -10), small = c(no = 1, yes = -1.5), none = c(no = 0, yes = 0))
}

# Each is fitted once for all the files that use it.
rule_fit <- local({
  fits <- list()
  function(kind) {
    fit <- function(...) costboost(returned ~ ., plain_customers(1000, 1), ..., eta = 0.3, nfold = 3, seed = 1)
    fits[[kind]] <<- fits[[kind]] %||% switch(kind,
      coupon = fit(coupon_payoff()),
      limited = fit(three_offers(), max_share = c(large = 0.1), budget = budget(c(large = 5, small = 1), per_row = 0.6))
    )
  }
})

coupon_earnings <- function(action, returned, no = 3, yes = -10) {
  (action == "coupon") * ifelse(returned == "yes", yes, no)
}
