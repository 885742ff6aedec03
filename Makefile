JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
CPP_FILES := $(filter-out src/RcppExports.cpp, \
  $(wildcard src/*.cpp src/*.h src/core/*/*.cpp src/core/*/*.h tests/*/*.cpp tests/*/*.h))

.PHONY: demo test test-frameworks install docs format lint check clean

demo: install
	Rscript tools/demo.R

test: install
	Rscript tools/setup.R Suggests
	$(MAKE) -j$(JOBS) -C tests/cpp
	NOT_CRAN=true Rscript -e 'testthat::test_local(load_package = "installed", reporter = "check")'

test-frameworks:
	MAKEFLAGS=-j$(JOBS) tools/test-frameworks

install:
	Rscript tools/setup.R Imports LinkingTo
	MAKEFLAGS=-j$(JOBS) R CMD INSTALL .

docs:
	Rscript tools/setup.R Imports LinkingTo rmarkdown roxygen2
	Rscript -e 'Rcpp::compileAttributes()'
	$(MAKE) install
	Rscript -e 'roxygen2::roxygenise()'

format:
	clang-format -i $(CPP_FILES)

lint:
	Rscript tools/setup.R Imports LinkingTo testthat lintr
	tools/lint $(CPP_FILES)

check:
	Rscript tools/setup.R Imports LinkingTo Suggests
	MAKEFLAGS=-j$(JOBS) tools/check $(CHECK_FLAGS)

clean:
	rm -rf build src/*.o src/*.so src/core/*/*.o
