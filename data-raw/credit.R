# Makes data/credit.rda from the CRAN package modeldata (MIT; the data comes from Lluis Belanche).
# Run from the package root: Rscript data-raw/credit.R
credit <- with(modeldata::credit_data, data.frame(
  amount = Amount, price = Price, months = Time, age = Age, marital = Marital, home = Home, job = Job,
  seniority = Seniority, income = Income, expenses = Expenses, assets = Assets, debt = Debt, records = Records,
  status = Status
))

save(credit, file = "data/credit.rda", compress = "xz", version = 2L)
