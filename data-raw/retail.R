# Makes data/retail.rda from the CRAN package onlineretail (CC0; collected by Daqing Chen).
# Run from the package root: Rscript data-raw/retail.R
library(data.table)

cutoff <- as.Date("2011-09-01")
horizon_days <- 14L

lines <- as.data.table(onlineretail::onlineretail)[!is.na(CustomerID)]
lines[, day := as.Date(format(InvoiceDate, "%Y-%m-%d"))]
lines[, age := as.integer(cutoff - day)]
lines[, amount := Quantity * UnitPrice]
cancelled <- startsWith(lines$InvoiceNo, "C")
purchases <- lines[!cancelled & Quantity > 0]

# Features see only the days before the cutoff, and the outcome only the days from it.
retail <- purchases[day < cutoff, list(
  recency = min(age),
  tenure = max(age),
  orders = uniqueN(InvoiceNo),
  order_days = uniqueN(day),
  order_days_90 = uniqueN(day[age <= 90L]),
  spend = round(sum(amount), 2L),
  spend_90 = round(sum(amount[age <= 90L]), 2L),
  avg_order = round(sum(amount) / uniqueN(InvoiceNo), 2L),
  products = uniqueN(StockCode),
  mean_price = round(mean(UnitPrice), 2L),
  country = Country[which.min(age)]
), keyby = CustomerID]

cancellations <- unique(lines[cancelled & day < cutoff], by = "InvoiceNo")$CustomerID
returning <- purchases[day >= cutoff & day < cutoff + horizon_days, CustomerID]
retail[, cancellations := tabulate(match(..cancellations, CustomerID), .N)]
retail[, country := factor(country, sort(unique(country), method = "radix"))]
retail[, returned := factor(CustomerID %in% returning, c(FALSE, TRUE), c("no", "yes"))]
retail[, CustomerID := NULL]
setcolorder(retail, setdiff(names(retail), c("country", "returned")))

retail <- as.data.frame(retail)
dir.create("data", showWarnings = FALSE)
save(retail, file = "data/retail.rda", compress = "xz")
