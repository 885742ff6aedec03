table <- customers()
names(table)[1] <- "spend (\u20ac)"
fitted <- function(data, new = data) predict(boost(data[, -8], data$returned, objective = "binary:logistic"), new)
expected <- fitted(table)

saved <- function(write, ..., env = parent.frame()) {
  file <- withr::local_tempfile(fileext = ".csv", .local_envir = env)
  write(table, file, ...)
  file
}

test_that("every reader's table trains and scores as the original does", {
  skip_if_not_installed("readr")
  skip_if_not(l10n_info()$`UTF-8`)
  files <- c(saved(write.csv, row.names = FALSE), saved(data.table::fwrite), saved(readr::write_csv, na = ""))
  readers <- list(
    read.csv, function(file) read.csv(file, check.names = FALSE),
    function(file) suppressWarnings(data.table::fread(file)), function(file) readr::read_csv(file, col_types = list())
  )
  tables <- c(
    unlist(lapply(readers, function(read) lapply(files, read)), recursive = FALSE),
    list(read.csv2(saved(write.csv2, row.names = FALSE)))
  )
  for (read in tables) {
    expect_identical(fitted(read), expected)
    expect_identical(fitted(read, table), expected)
    expect_identical(fitted(table, read), expected)
  }
  expect_refusal(fitted(read.csv(saved(write.csv2, row.names = FALSE), sep = ";")), "\"spend.* numbers as text")
})

test_that("a spreadsheet's table trains and scores as its clean twin does", {
  skip_if_not_installed("readxl")
  sheet <- readxl::read_excel(readxl::readxl_example("deaths.xlsx"), range = "B5:F15")
  clean <- data.frame(lapply(sheet, function(column) if (inherits(column, "POSIXt")) as.Date(column) else column))
  booster <- boost(clean[-2], clean$Age)
  expect_identical(predict(boost(sheet[-2], sheet$Age), sheet), predict(booster, clean))
  expect_identical(predict(booster, sheet), predict(booster, clean))
})

with_lines <- function(lines, options, ...) {
  file <- withr::local_tempfile()
  writeLines(lines, file, useBytes = TRUE)
  xgb.DMatrix(paste0(file, options), ...)
}

contents <- function(dmatrix) {
  list(unname(feature_matrix(dmatrix$features)), getinfo(dmatrix, "label"), getinfo(dmatrix, "weight"))
}

test_that("a CSV file is read as its table", {
  skip_if_not(l10n_info()$`UTF-8`)
  file <- saved(data.table::fwrite)
  for (options in c("?format=csv&label_column=7", "?label_column=returned#cache")) {
    booster <- xgb.train(logistic, xgb.DMatrix(paste0(file, options)), 5)
    expect_identical(predict(booster, table), expected)
  }
  expect_identical(predict(booster, file), expected)

  wanted <- list(cbind(c(2.5, NA)), c(1, 0), c(3, 5))
  roles <- "?format=csv&label_column=0&weight_column=2"
  files <- list(
    c("1,2.5,3", "0,,5"), c("1\t2.5\t3\r", "", "0\tNA\t5\r"), c("Report", "", "y,a,w", "1,2.5,3", "0,,5", ",,"),
    c("V1,V2,V3", "1,2.5,3", "0,,5")
  )
  for (lines in files) expect_identical(contents(with_lines(lines, roles)), wanted)
  expect_identical(contents(with_lines(c("1;2,5;3", "0;;5"), paste0(roles, "&delimiter=;&dec=,"))), wanted)
  expect_identical(contents(with_lines(c("1,2.5,3", "0,-9,5"), roles, missing = -9)), wanted)
  expect_null(colnames(with_lines(files[[1]], roles)))
  expect_identical(contents(with_lines(c("1,2", "3,4"), "?format=csv")), list(rbind(c(1, 2), 3:4), NULL, NULL))
})

test_that("a number that can be read two ways is an error, which an option settles", {
  read <- function(lines, options = "") contents(with_lines(lines, paste0("?format=csv", options)))[[1]]
  tabs <- c("id\tprice", "1\t950", "2\t1,200", "3\t12,500")
  expect_refusal(read(tabs), "column \"price\" .* two ways: \"1,200\".*`dec=,`")
  expect_identical(read(tabs, "&dec=,")[, 2], c(950, 1.2, 12.5))
  expect_refusal(read(tabs, "&label_column=price"), "column \"price\"")
  expect_refusal(read(c("id,price", "1,950", "2,\"1,200.50\"")), "column \"price\"")
  semicolons <- chartr("\t,", ";.", tabs)
  expect_refusal(read(semicolons), "column \"price\" .* two ways: \"1.200\"")
  expect_refusal(read(semicolons, "&dec=,"), "column \"price\"")
  expect_identical(read(semicolons, "&dec=.")[, 2], c(950, 1.2, 12.5))
  expect_identical(read(c(semicolons, "4;0.125"))[, 2], c(950, 1.2, 12.5, 0.125))
  expect_refusal(read(c("1,5;2,5", "3,5;4,5")), "option `delimiter`")
  expect_refusal(read(c("950", "1,200", "12,500")), "first lines differ")
  withr::local_options(datatable.na.strings = "1", datatable.keepLeadingZeros = TRUE, datatable.logical01 = TRUE)
  expect_identical(read(c("1,01", "0,02")), cbind(c(1, 0), 1:2))
})

test_that("a first row that can be read two ways is an error, and no row is lost", {
  read <- function(lines, options = "") with_lines(lines, paste0("?format=csv", options))
  holes <- c("1,?,3", "0,2,5", "1,4,6")
  expect_refusal(read(holes), "column 2 starts with \"[?]\".*`header=true`")
  expect_refusal(read(holes, "&header=false"), "column 2 .*`na=[?]`")
  expect_identical(contents(read(holes, "&na=?&label_column=0"))[[1]], cbind(c(NA, 2, 4), c(3, 5, 6)))
  doubtful <- list(c("id,2019,2020", "1,5,6"), c("0,1,2", "5,6,7"), c("red,big", "blue,small"), c("?,red", "2,blue"))
  for (lines in doubtful) {
    expect_refusal(read(lines), "could be a name or a value")
    expect_identical(colnames(read(lines, "&header=true")), strsplit(lines[1], ",")[[1]])
  }
  expect_identical(dim(read(c("red,big", "blue,big"))), c(2L, 2L))
  expect_identical(colnames(read(doubtful[[1]], "&label_column=id")), c("2019", "2020"))
  expect_refusal(read(c("a,b", "r1,1,2", "r2,3,4"), "&header=true"), "first lines differ")
  expect_refusal(read(c("1,2", "3", rep("4,5", 9))), "Cannot read")
})

test_that("a LIBSVM file is read as its sparse matrix", {
  skip_if_not_installed("Matrix")
  x <- rbind(c(0.5, 0, -200), 0, c(0, NA, 0))
  lines <- c("\ufeff+1 3:-2e2\t1:.5  # note: 1", "", "0\r", " -1 2:nan")
  expect_equal(contents(with_lines(lines, "?format=libsvm")), list(cbind(0, x), c(1, 0, -1), NULL))
  for (options in paste0("?format=libsvm&indexing_mode=", c(1, -1))) {
    expect_equal(contents(with_lines(lines, options))[[1]], x)
  }
  expect_identical(
    contents(with_lines(c("1:2 0:7", "0:3 1:8"), "?format=libsvm&indexing_mode=-1")),
    list(diag(c(7, 8)), c(1, 0), c(2, 3))
  )

  ranked <- with_lines(c("2 qid:4 0:7", "0 qid:4", "1 qid:10 1:8"), "?format=libsvm")
  expect_identical(contents(ranked), list(cbind(c(7, 0, 0), c(0, 0, 8)), c(2, 0, 1), NULL))
  expect_identical(getinfo(ranked, "group"), c(0L, 2L, 3L))

  booster <- boost(cbind(a = c(0, 1, 0, 1), b = c(0, 0, 1, 1)), 1:4)
  short <- with_lines(c("1 0:1", "0"), "?format=libsvm")
  expect_identical(predict(booster, short), predict(booster, cbind(1:0, 0)))
  expect_identical(predict(booster, short[2, ]), predict(booster, cbind(0, 0)))
  expect_refusal(predict(booster, with_lines("1 2:1", "?format=libsvm")), "3 columns, but the model has 2")
})

test_that("bad files are refused with their cause", {
  skip_if_not_installed("Matrix")
  expect_refusal(xgb.DMatrix("echo run?format=csv"), "no file")
  expect_refusal(with_lines("1 1:1", ""), "format=libsvm")
  expect_refusal(with_lines("1,2", "?format=cvs"), "Did you mean \"csv\"")
  expect_refusal(with_lines("1,2", "?format=csv&label=0"), "Did you mean `label_column`")
  expect_refusal(with_lines("1,2", "?format=csv&label_column=2"), "at most 1, not 2")
  expect_refusal(with_lines(character(), "?format=csv"), "Cannot read")
  expect_refusal(with_lines(c("1", "1,2", "4,5", "7,8"), "?format=csv"), "Cannot read")
  titled <- c("Report,", ",", "y,a", "1,2")
  expect_refusal(with_lines(titled, "?format=csv&label_column=y"), "starts with \"Report\".*`skip=2`")
  expect_refusal(with_lines(c("1,2", "3,4"), "?format=csv&label_column=y"), "not start with a header")
  expect_identical(contents(with_lines(titled, "?format=csv&label_column=y&skip=2")), list(matrix(2), 1, NULL))
  expect_refusal(with_lines(c("a,b", "1,2", "3,4", "5", "6,7"), "?format=csv"), "line 4")
  for (line in c("1 2:", "1 2:1,5", "1,2,3", "1 -2:1", "yes 1:1", "1 1:2:3", "1 1.5:2")) {
    expect_refusal(with_lines(c("0 1:1", "", line), "?format=libsvm"), "Line 3 .* LIBSVM's form")
  }
  expect_refusal(with_lines("1 1:1.2.3", "?format=libsvm"), "1.2.3")
  expect_refusal(with_lines(c("0", "1 2:1 2:3"), "?format=libsvm"), "Line 2 .* twice")
  expect_refusal(with_lines(c("0", "1:2"), "?format=libsvm"), "Line 2 .* weight")
  expect_refusal(with_lines("1 0:1", "?format=libsvm&indexing_mode=1"), "index 0")
  expect_refusal(with_lines(c("1 qid:1 0:1", "0 0:2"), "?format=libsvm"), "Line 2 .* `qid`")
  expect_refusal(with_lines("1 99999999999:1", "?format=libsvm"), "the limit is")
  expect_refusal(with_lines("# nothing", "?format=libsvm"), "no rows")
})
