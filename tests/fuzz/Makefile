# Runs each libFuzzer target for SECONDS under AddressSanitizer and UndefinedBehaviorSanitizer, and
# fails at a finding. `make json`, `make ubjson` or `make model` runs one. It needs clang with its
# runtime libraries. Corpora and findings stay in build/fuzz; a target given a file replays it.
ROOT := ../..
CORE := $(ROOT)/src/core
BUILD := $(ROOT)/build/fuzz
SECONDS := 600
CXX := clang++
RAPIDJSON := $(shell Rscript -e 'cat(system.file("include", package = "rapidjsonr"))')
FLAGS := -std=c++17 -O1 -g1 -pthread -I$(ROOT)/src -isystem "$(RAPIDJSON)" \
  -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
LIMITS := -max_total_time=$(SECONDS) -max_len=8192 -timeout=60 -malloc_limit_mb=64

TARGETS := json ubjson model
FILE_SOURCES := $(wildcard $(CORE)/file/*.cpp $(CORE)/model/*.cpp) $(CORE)/data/threshold.cpp
MODEL_SOURCES := $(wildcard $(patsubst %,$(CORE)/%/*.cpp,base explain objective predict)) \
  $(CORE)/boost/model.cpp $(CORE)/data/table.cpp
HEADERS := $(wildcard *.h $(CORE)/*/*.h)
VPATH := $(sort $(dir $(FILE_SOURCES) $(MODEL_SOURCES)))
objects = $(patsubst %.cpp,$(BUILD)/%.o,$(notdir $(1)))

.PHONY: all $(TARGETS)
.SECONDARY:
all: $(TARGETS)

$(TARGETS): %: $(BUILD)/fuzz_% $(BUILD)/corpus
	$< $(LIMITS) -print_final_stats=1 -artifact_prefix=$(BUILD)/$@- $(BUILD)/corpus/$@

$(BUILD)/corpus:
	Rscript seeds.R $@

$(BUILD)/fuzz_model: $(call objects,$(MODEL_SOURCES))
$(addprefix $(BUILD)/fuzz_,$(TARGETS)): %: %.o $(call objects,$(FILE_SOURCES))
	$(CXX) $(FLAGS) $^ -o $@

$(BUILD)/%.o: %.cpp $(HEADERS)
	@mkdir -p $(BUILD)
	@echo "compiling $<"
	@$(CXX) $(FLAGS) -c $< -o $@
