skip_if_not_installed("htmltools")
skip_if_not(capabilities("png"))

report_text <- function(...) {
  file <- withr::local_tempfile(fileext = ".html")
  expect_identical(profit_report(file = file, ...), file)
  gsub("src=\"data:image/png;base64,[^\"]+\"", "", paste(readLines(file, encoding = "UTF-8"), collapse = "\n"))
}

# Drawing takes most of a report's time, and the first test covers it.
without_pictures <- function(...) {
  drawn <- html_plot
  utils::assignInNamespace("html_plot", function(plot, height) html("p", plot$labels$title), "costboost")
  withr::defer(utils::assignInNamespace("html_plot", drawn, "costboost"))
  report_text(...)
}

test_that("a report has the totals, needs no other file, and keeps users' text as text", {
  markup <- "<script>alert(1)</script> {1} %s \u6771"
  table <- setNames(raw_table(900)[c("score", "visits", "tier", "bought")], c(markup, "visits", "tier", "bought"))
  table$tier[table$tier == "gold"] <- "<img src=x>"
  pay <- payoff_table(`<b>send</b>` = c(no = 3, yes = -4), nothing = c(no = 0, yes = 0))
  fit <- costboost(bought ~ ., table[1:600, ], pay, nrounds = 8, eta = 0.3, seed = 1)
  text <- report_text(fit, newdata = table[601:900, ], by = "tier", cases = 1e5, currency = "<i>", title = markup)
  total <- function(x) {
    paste0(if (x < 0) "\u2212", "&lt;i&gt;", format(signif(1e5 * abs(x), 3), big.mark = ",", scientific = FALSE))
  }
  expect_match(text, sprintf("On 100,000 cases, the rule should earn %s more", total(fit$estimate$gain)), fixed = TRUE)
  expect_match(text, sprintf("between %s and %s", total(fit$estimate$lower), total(fit$estimate$upper)), fixed = TRUE)
  worse <- payoff_table(`<b>send</b>` = c(no = 2, yes = -16 / 3), nothing = c(no = 0, yes = 0))
  worse <- profit(fit$held_out$action, table$bought[1:600], worse) / 600
  expect_match(text, sprintf("a third larger, the profit is %s:", total(worse)), fixed = TRUE)
  prob <- split(as.vector(fit$held_out$prob), table$bought[1:600])
  auc <- wilcox.test(prob$yes, prob$no, exact = FALSE)$statistic / prod(lengths(prob))
  expect_match(text, sprintf(">%s</td>", signif(auc, 3)), fixed = TRUE)

  expect_false(grepl("<script|<b>|<i>|<img src=x|<link|<img[^>]* src=|url\\(|href=", text))
  expect_match(text, "<td>&lt;script&gt;alert(1)&lt;/script&gt; {1} %s \u6771</td>", fixed = TRUE)
  expect_match(text, "<td>&lt;img src=x&gt;</td>", fixed = TRUE)
})

test_that("any fit has a report, also from a file or of an earlier format", {
  fits <- handover_fits()
  rows <- raw_table(200, seed = 4)
  expect_match(without_pictures(fits$three_isotonic, newdata = rows), "mean of each outcome's against the rest")
  expect_match(without_pictures(fits$experiment, newdata = rows[names(rows) != "spend"]), "so it has no AUC")
  expect_match(without_pictures(fits$untargeted), "no evidence that choosing.*\"(coupon|nothing)\" for all changes")
  expect_match(without_pictures(xgb.load.raw(xgb.save.raw(fits$limited))), "does not hold its held-out rows")
  old <- readRDS(list.files(test_path("fixtures"), "^fits-format", full.names = TRUE)[1])[[1]]$fit
  expect_match(without_pictures(old), "Versions of this report")
})

test_that("the first lines say when there is no gain, or when later rows fall short", {
  fit <- handover_fits()$plain
  rows <- raw_table(300, seed = 4)
  expect_match(without_pictures(fit, newdata = replace(rows, "bought", list(rev(rows$bought)))), "did clearly worse")
  fit$estimate$lower <- -0.1
  expect_match(without_pictures(fit), "There is no clear gain")
})

test_that("a report refuses what it would ignore", {
  fit <- handover_fits()$plain
  expect_refusal(profit_report(fit, tempfile(), by = "tier"), "for the rows of `newdata`")
  expect_refusal(profit_report(fit), "`file` must be a string")
  expect_refusal(profit_report(fit, tempfile(), cases = -1), "`cases` must be")
})
