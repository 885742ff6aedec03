# Builds the engine and its tests without R. `make SANITIZE=address,undefined` or `SANITIZE=thread`
# adds those checks, in a folder of its own.
ROOT := ../..
BUILD := $(ROOT)/build/cpp$(if $(SANITIZE),-$(SANITIZE))
headers_of = -isystem "$(shell Rscript -e 'cat(system.file("include", package = "$(1)"))')"
FLAGS := -std=c++17 -O1 -g1 -pthread -I$(ROOT)/src \
  $(call headers_of,testthat) $(call headers_of,rapidjsonr) \
  $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all)

SOURCES := $(wildcard *.cpp $(ROOT)/src/core/*/*.cpp)
HEADERS := $(wildcard *.h $(ROOT)/src/core/*/*.h)
OBJECTS := $(patsubst %.cpp,$(BUILD)/%.o,$(notdir $(SOURCES)))
VPATH := $(sort $(dir $(SOURCES)))

.PHONY: run
run: $(BUILD)/tests
	$<

$(BUILD)/tests: $(OBJECTS)
	$(CXX) $(FLAGS) $^ -o $@

$(BUILD)/%.o: %.cpp $(HEADERS)
	@mkdir -p $(BUILD)
	@echo "compiling $<"
	@$(CXX) $(FLAGS) -c $< -o $@
