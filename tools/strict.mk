# Compiler warnings as errors. R's way of registering routines casts function types.
CXX17FLAGS += -g0 -Wall -Wextra -Wpedantic -Wno-cast-function-type -Werror
