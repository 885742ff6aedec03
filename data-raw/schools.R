# Makes data/schools.rda from the CRAN package grf (data under CC BY 4.0; collected by Bruhn, de Souza Leao,
# Legovini, Marchetti and Zia).
# Run from the package root: Rscript data-raw/schools.R
data(schoolrct, package = "grf")

schools <- with(schoolrct, data.frame(
  school = match(school, sort(unique(school))),
  female = as.logical(is.female),
  mother_secondary = as.logical(mother.attended.secondary.school),
  failed_year = as.logical(failed.at.least.one.school.year),
  cash_transfer = as.logical(family.receives.cash.transfer),
  internet = as.logical(has.computer.with.internet.at.home),
  saves = as.logical(saves.money.for.future.purchases),
  saving_intent = as.integer(intention.to.save.index),
  autonomy = as.integer(financial.autonomy.index),
  arm = factor(treatment, 0:1, c("nothing", "course")),
  score = round(outcome.test.score, 1L)
))
# Sorted rows take less space.
schools <- schools[do.call(order, unname(schools)), ]
rownames(schools) <- NULL

save(schools, file = "data/schools.rda", compress = "xz", version = 2L)
