# Builds and runs the engine's tests without R.
#   make                            with the objects that installing the package has left in src/
#   make SANITIZE=address,undefined or `thread`: adds those checks
#   make aarch64                    under qemu; needs Debian's g++-aarch64-linux-gnu and qemu-user
#   make windows                    under Wine; needs g++-mingw-w64-x86-64-posix, wine and wine64
ROOT := ../..
VARIANT := $(SANITIZE)$(CROSS)
BUILD := $(ROOT)/build/cpp$(if $(VARIANT),-$(VARIANT))
headers_of = -isystem "$(shell Rscript -e 'cat(system.file("include", package = "$(1)"))')"
FLAGS := -std=c++17 -pthread -I$(ROOT)/src $(call headers_of,testthat) $(call headers_of,rapidjsonr) \
  $(if $(SANITIZE),-g1 -fsanitize=$(SANITIZE) -fno-sanitize-recover=all)

HEADERS := $(wildcard $(ROOT)/src/core/*/*.h)
TESTS := $(patsubst %.cpp,$(BUILD)/%.o,$(wildcard *.cpp))
ENGINE_DIR := $(if $(VARIANT),$(BUILD),$(ROOT)/src)
ENGINE := $(patsubst $(ROOT)/src/%.cpp,$(ENGINE_DIR)/%.o,$(wildcard $(ROOT)/src/core/*/*.cpp))

.PHONY: run aarch64 windows unfused
run: $(BUILD)/tests$(EXE)
	$(EMULATOR) $<

aarch64:
	$(MAKE) run unfused CROSS=$@ CXX=aarch64-linux-gnu-g++ EMULATOR=qemu-aarch64

windows:
	$(MAKE) run CROSS=$@ CXX=x86_64-w64-mingw32-g++-posix EXE=.exe \
	  EMULATOR="WINEDEBUG=-all WINEPREFIX=$(abspath $(ROOT)/build/wine) wine"

# The pinned bits cover only the code that their test runs.
unfused: $(ENGINE)
	@aarch64-linux-gnu-objdump -d $^ > $(BUILD)/engine.s
	! grep -E '\s(fn?m(add|sub)|fml[as])\s' $(BUILD)/engine.s

$(BUILD)/tests$(EXE): $(TESTS) $(ENGINE)
	@$(CXX) $(FLAGS) $(if $(CROSS),-static) $^ -o $@

define compile
@mkdir -p $(@D)
@echo "compiling $<"
@$(CXX) $(FLAGS) $(1) -c $< -o $@
endef

# As R compiles it, except that sanitisers are quicker to build at -O1.
$(ENGINE): $(ENGINE_DIR)/%.o: $(ROOT)/src/%.cpp $(HEADERS)
	$(call compile,$(if $(SANITIZE),-O1,-O2) -fPIC)

$(TESTS): $(BUILD)/%.o: %.cpp $(HEADERS) $(wildcard *.h)
	$(call compile,$(if $(filter main.cpp,$<),-O0,-O1))
