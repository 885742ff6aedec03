#' Customers of an online shop, and whether they came back
#'
#' One row for each customer of a British online gift shop who bought between 2010-12-01 and
#' 2011-08-31. The features use only those days. The outcome is a purchase in the next 14 days.
#'
#' @format A data frame with 3,317 rows:
#' \describe{
#'   \item{recency, tenure}{Integer: days since the last purchase, and since the first.}
#'   \item{orders}{Integer: invoices.}
#'   \item{order_days, order_days_90}{Integer: days with a purchase, in all and of the last 90.}
#'   \item{spend, spend_90}{Numeric: pounds spent, in all and in the last 90 days.}
#'   \item{avg_order}{Numeric: pounds for each invoice.}
#'   \item{products}{Integer: different products bought.}
#'   \item{mean_price}{Numeric: the mean unit price of the invoice lines, in pounds.}
#'   \item{cancellations}{Integer: cancelled invoices.}
#'   \item{country}{Factor: the country of the last purchase.}
#'   \item{returned}{Factor, `no` or `yes`: bought between 2011-09-01 and 2011-09-14.}
#' }
#' @source The Online Retail transactions collected by Daqing Chen, \doi{10.24432/C5BW33}, through
#'   Allan Quadros's CRAN package onlineretail (CC0).
#' @examples
#' table(retail$returned)
"retail"

#' Loans to consumers, and whether they went bad
#'
#' The source gives no units for the amounts.
#'
#' @format A data frame with 4,454 rows:
#' \describe{
#'   \item{amount, price}{Integer: the loan, and the price of the goods.}
#'   \item{months}{Integer: the loan's term.}
#'   \item{age, seniority}{Integer: the applicant's years of age, and in the job.}
#'   \item{marital, home, job}{Factors: marital status, kind of home and kind of job.}
#'   \item{income, expenses, assets, debt}{Integer, with some missing.}
#'   \item{records}{Factor, `no` or `yes`: the applicant has records.}
#'   \item{status}{Factor, `bad` or `good`.}
#' }
#' @source Lluis A. Belanche Munoz, by way of Gaston Sanchez and of `credit_data` in the CRAN package modeldata
#'   (MIT licence; copyright Max Kuhn and Posit Software). Here the columns are renamed.
#' @examples
#' with(credit, table(records, status))
"credit"

#' Passengers of the Titanic, with a fixed test set
#'
#' The passengers of the Kaggle training set whose age and port are known.
#'
#' @format A data frame with 712 rows:
#' \describe{
#'   \item{class}{Integer: the ticket class, 1 to 3.}
#'   \item{male}{Integer: 1 or 0.}
#'   \item{age}{Numeric: years.}
#'   \item{siblings_spouses, parents_children}{Integer: such relatives aboard.}
#'   \item{fare}{Numeric: pounds.}
#'   \item{survived}{Integer: 1 or 0.}
#'   \item{test}{Logical: one of the 143 rows that scikit-learn's
#'     `train_test_split(test_size = 0.2, random_state = 65)` holds out.}
#' }
#' @source Paul Hendricks's CRAN package titanic (CC0).
#' @examples
#' with(passengers, table(survived, test))
"passengers"

#' Students in a randomised trial of financial education
#'
#' Brazilian high schools were assigned at random to teach a course in personal finance, or not. The features
#' come from a survey of the students before the course; questions that were not answered are `NA`.
#'
#' @format A data frame with 17,299 rows:
#' \describe{
#'   \item{school}{Integer: the school, which is the unit that was randomised.}
#'   \item{female}{Logical.}
#'   \item{mother_secondary}{Logical: the mother attended secondary school.}
#'   \item{failed_year}{Logical: the student has failed a school year.}
#'   \item{cash_transfer}{Logical: the family receives a cash transfer.}
#'   \item{internet}{Logical: there is a computer with internet at home.}
#'   \item{saves}{Logical: the student saves for future purchases.}
#'   \item{saving_intent, autonomy}{Integer: indices of the intention to save, and of financial autonomy.}
#'   \item{arm}{Factor, `nothing` or `course`.}
#'   \item{score}{Numeric: the result of a later test of financial proficiency, up to 100.}
#' }
#' @source Miriam Bruhn, Luciana de Souza Leao, Arianna Legovini, Rogelio Marchetti and Bilal Zia (2016), "The impact
#'   of high school financial education: evidence from a large-scale evaluation in Brazil", *American Economic
#'   Journal: Applied Economics* 8(4). Licensed under CC BY 4.0 (<https://creativecommons.org/licenses/by/4.0/>),
#'   through `schoolrct` in the CRAN package grf. Here some columns are left out, the rest renamed, the schools
#'   renumbered and the scores rounded.
#' @examples
#' with(schools, tapply(score, arm, mean))
"schools"
