# Installs the R packages that are missing or too old. Arguments are package names, or fields of
# DESCRIPTION such as Imports. A field leaves out the frameworks, which take too long to compile:
# tools/test-frameworks installs them ready built.

description <- read.dcf("DESCRIPTION")[1L, ]
arguments <- commandArgs(trailingOnly = TRUE)
is_field <- arguments %in% names(description)
entries_of <- function(fields) trimws(unlist(strsplit(description[fields], ",")))
name_of <- function(entries) sub("[ (].*", "", entries)
entries <- entries_of(arguments[is_field])
entries <- c(entries[!name_of(entries) %in% entries_of("Config/Needs/frameworks")], arguments[!is_field])
packages <- name_of(entries)
floors <- ifelse(grepl(">=", entries), gsub(".*>=|[ )]", "", entries), "0.0")

lacking <- function() {
  usable <- function(package, floor) nzchar(system.file(package = package)) && packageVersion(package) >= floor
  unique(packages[!mapply(usable, packages, floors)])
}

# R CMD INSTALL needs a library that it may write to, also when nothing is missing.
if (file.access(.libPaths()[1L], 2L) != 0L) {
  dir.create(Sys.getenv("R_LIBS_USER"), recursive = TRUE, showWarnings = FALSE)
  .libPaths(Sys.getenv("R_LIBS_USER"))
}

# Debian's builds install in seconds, and match the R that it ships.
debian_root <- R.home() == "/usr/lib/R" && Sys.info()[["effective_user"]] == "root" && nzchar(Sys.which("apt-get"))
if (debian_root && length(lacking()) > 0L) {
  system2("apt-get", c("update", "-qq"))
  built <- system2("apt-cache", c("pkgnames", "r-cran-"), stdout = TRUE)
  system2(
    "apt-get", c("install -y -qq --no-install-recommends", intersect(paste0("r-cran-", tolower(lacking())), built)),
    env = "DEBIAN_FRONTEND=noninteractive"
  )
}

if (length(lacking()) > 0L) {
  if (identical(unname(getOption("repos")), "@CRAN@")) utils::chooseCRANmirror(ind = 1L)
  install.packages(lacking(), Ncpus = parallel::detectCores())
}
if (length(lacking()) > 0L) stop("Could not install ", toString(lacking()), call. = FALSE)
